#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>
#include <weft/batch/job.hpp>

namespace weft::batch {

using WallTime = std::chrono::sys_time<std::chrono::microseconds>;

/// What a job is known by from one run to the next.
struct JobId {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  bool operator==(const JobId&) const = default;
  [[nodiscard]] std::string hex() const;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const JobId& id) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), id.low);
  }
};

/// How an attempt ended.
struct Ending {
  int exit_code = 0;  ///< What the process passed to exit; 0 if a signal ended it.
  int signal = 0;
  bool timed_out = false;
  /// Any other cause of failure: a missing output, a coroutine's exception.
  std::string problem{};

  [[nodiscard]] bool ok() const {
    return exit_code == 0 && signal == 0 && !timed_out && problem.empty();
  }
  /// As a shell would give it: 124 for a timeout, 128 + N for signal N, 1 for a `problem`.
  [[nodiscard]] int exit_status() const;
  /// Such as "exit status 3", "timed out" or "killed by SIGSEGV".
  [[nodiscard]] std::string describe() const;
};

enum class State : std::uint8_t {
  kStarted,  ///< Running if the journal is live, and otherwise interrupted.
  kSucceeded,
  kFailed,
  kSkipped,  ///< Something that it needs did not succeed; `ending.problem` says what.
};

/// What is known of one job. Times and output are those of its last attempt.
struct Record {
  JobId id{};
  State state = State::kStarted;
  std::uint64_t sequence = 0;  ///< From 1: its place in the input, or its node + 1.
  std::string name{};
  std::string command{};
  std::vector<std::string> values{};
  std::string host{};  ///< Empty for this machine.
  std::uint32_t slot = 0;
  std::uint32_t attempts = 0;
  WallTime start{};
  std::chrono::nanoseconds elapsed{};
  Ending ending{};
  std::uint64_t output_bytes = 0;  ///< Of stdout.
  std::string stderr_tail{};       ///< The last 2 KiB, if it failed.
  /// The name of the prerequisite that ended last. Followed back from the job that ended last,
  /// these give the critical path.
  std::string waited_for{};

  /// Covers the job's inputs and its prerequisites' results as they were when it started.
  std::uint64_t stamp = 0;
  /// In a graph, covers what the job writes. A later job with the same claim replaces this one.
  std::uint64_t claim = 0;
};

}  // namespace weft::batch
