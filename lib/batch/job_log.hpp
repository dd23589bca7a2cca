#pragma once

#include <optional>
#include <string_view>
#include <weft/batch/options.hpp>
#include <weft/batch/record.hpp>
#include <weft/descriptor.hpp>

#include "batch/console.hpp"
#include "batch/job_output.hpp"

namespace weft::batch {

/// GNU parallel's table of jobs, if `Options::joblog` asks for it. A failed write throws Error.
///
/// A log that is the run's own stdout or stderr is written through the console. Opened a second
/// time, it would lose what it held, and its rows would overwrite or split the jobs' output.
class JobLog {
 public:
  JobLog(const Options& options, Console& console) : options_(options), console_(console) {}

  Coro<> begin(bool resuming);
  /// Adds the row of a job whose `output` has been delivered.
  Coro<> add(const Record& record, JobOutput& output);
  /// Forces the rows so far to disk.
  Coro<> sync();

 private:
  void append(std::string_view text, bool only_if_empty = false);

  const Options& options_;
  Console& console_;
  std::optional<Channel> channel_;
  Descriptor file_;
  bool synced_ = true;
};

}  // namespace weft::batch
