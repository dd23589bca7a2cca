#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <weft/batch/graph.hpp>
#include <weft/batch/journal.hpp>

namespace weft::cli {

inline constexpr std::array kJobStates{"succeeded", "failed", "skipped", "running", "interrupted"};

/// A journal as --status and --report show it.
struct Overview {
  /// Leaves out the records of jobs that are known to have left the batch: `graph` holds those
  /// that remain, if it is given.
  Overview(std::string batch_name, batch::Journal read, const batch::Graph* graph = nullptr);

  /// "running", "finished" or "stopped".
  [[nodiscard]] std::string_view state() const;
  /// One of `kJobStates`.
  [[nodiscard]] std::string_view state_of(const batch::Record& job) const;
  [[nodiscard]] std::uint64_t count(std::string_view state) const;
  [[nodiscard]] std::optional<std::uint64_t> total() const;
  [[nodiscard]] std::optional<std::uint64_t> not_started() const;
  /// Such as "stopped: 10 jobs, 7 succeeded, 1 failed, 2 not started".
  [[nodiscard]] std::string headline() const;

  /// Positions in `journal.jobs`: the chain of jobs that ended last, from its start.
  [[nodiscard]] std::vector<std::size_t> critical_path() const;

  std::string name;
  batch::Journal journal;
};

[[nodiscard]] std::string status_text(const Overview& overview);
[[nodiscard]] std::string status_json(const Overview& overview);
/// One HTML page that needs no other file.
[[nodiscard]] std::string report_page(const Overview& overview);

}  // namespace weft::cli
