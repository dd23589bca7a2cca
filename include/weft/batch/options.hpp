#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include <weft/batch/job.hpp>
#include <weft/batch/record.hpp>
#include <weft/processors.hpp>

namespace weft::batch {

class Cluster;
class Observer;

/// Something scarce that jobs name in `Demand::named`.
struct Resource {
  std::uint32_t count = 0;            ///< A plain counter, if there are no tokens.
  std::vector<std::string> tokens{};  ///< Each is held by one job at a time: see `granted`.
};

enum class Grouping : std::uint8_t {
  kJob,   ///< Each job's stdout, then its stderr, whole, once it has ended.
  kLine,  ///< Whole lines, as they come.
  kNone,  ///< Bytes, as they come; `keep_order` has no effect.
};

/// When to give up early: GNU parallel's `--halt`.
struct Halt {
  enum class When : std::uint8_t { kNever, kSoon, kNow };
  enum class On : std::uint8_t { kFail, kSuccess, kDone };

  When when = When::kNever;  ///< `kSoon` lets running jobs end; `kNow` stops them.
  On on = On::kFail;
  std::uint64_t count = 1;
  double percent = 0;  ///< Replaces `count` if above 0. It applies once the total is known.
};

/// What to do with the records that a journal already holds.
enum class Resume : std::uint8_t {
  kNo,          ///< Replace a finished journal, and refuse an unfinished one.
  kFresh,       ///< Replace it in any case.
  kUnfinished,  ///< Run the jobs that have no result. Earlier failures stand.
  kFailed,      ///< Also run those that failed.
};

/// Which part of a batch to run. Jobs that are linked in a graph stay together.
struct Shard {
  std::uint32_t number = 1;  ///< From 1 to `count`.
  std::uint32_t count = 1;
};

struct Options {
  /// 0 means as many as the limit on open files allows, up to 1,024.
  std::uint32_t slots = available_processors();
  std::uint64_t memory = 0;  ///< What `Demand::memory` draws on; 0 means all that there is.
  std::map<std::string, Resource> resources{};

  Delay delay = std::chrono::seconds(0);  ///< The least time between two starts.
  double max_load = 0;                    ///< Start nothing while this many threads are runnable.
  /// Start nothing while fewer bytes are available. More than the machine has is refused.
  std::uint64_t min_free_memory = 0;

  Halt halt{};
  Delay kill_after = std::chrono::seconds(1);  ///< From SIGTERM to SIGKILL.
  /// The POSIX shell that is asked to start a script that has no `#!` line.
  std::string script_shell = "/bin/sh";

  Grouping grouping = Grouping::kJob;
  bool keep_order = false;  ///< Output comes in the order in which jobs first started.
  int out = 1;
  int err = 2;  ///< Also takes the run's warnings.
  /// Jobs get the terminal as stdin, and write straight to `out` and `err`.
  bool terminal = false;
  bool echo = false;  ///< Write each command to `err` as it starts.
  /// Write the commands that would run to `out`. Nothing runs, and no file changes.
  bool dry_run = false;

  std::string journal{};  ///< Its path, or empty for none.
  Resume resume = Resume::kFailed;
  /// With `Resume::kFailed`, a job whose last attempt started this late is not run again.
  WallTime failures_stand_from = WallTime::max();
  /// The path of a table in the format of GNU parallel's `--joblog`. It is appended to when
  /// resuming, by a shard or if `append_joblog` is set, and otherwise replaced. If it is the file
  /// of `out` or `err`, its rows come between the jobs' output.
  std::string joblog{};
  bool append_joblog = false;
  Shard shard{};

  /// SIGINT, SIGTERM, SIGHUP and SIGQUIT, unless ignored, stop the run and set `Summary::signal`.
  /// SIGTSTP suspends the jobs with it.
  bool cancel_on_signal = false;
  Observer* observer = nullptr;
  Cluster* cluster = nullptr;  ///< Where commands run, if not on this machine.
};

}  // namespace weft::batch
