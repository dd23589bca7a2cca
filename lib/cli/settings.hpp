#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>
#include <weft/batch/options.hpp>

#include "cli/shell.hpp"
#include "cli/table.hpp"

namespace weft::cli {

/// How each job is timed and retried. What is unset is left to a less specific level.
struct Policy {
  std::optional<std::chrono::nanoseconds> timeout;
  std::optional<std::uint32_t> attempts;
  std::optional<std::chrono::nanoseconds> retry_delay;
  std::optional<std::vector<int>> retry_on;

  void apply_to(batch::Job& job) const {
    // As in GNU parallel, a timeout of 0 is none.
    if (timeout) job.timeout = timeout->count() == 0 ? Delay() : Delay(*timeout);
    if (attempts) job.retry.attempts = *attempts;
    if (retry_delay) job.retry.delay = *retry_delay;
    if (retry_on) job.retry.on = *retry_on;
  }
};

/// Everything that the command line says.
struct Settings {
  batch::Options run;
  Policy policy;

  std::optional<std::string> job_file;
  std::optional<std::vector<std::string>> slurm;  ///< sbatch's options.
  std::string slots_as_given = "100%";            ///< On Slurm it applies to each node.

  Shell shell;
  std::vector<std::string> command;
  std::string all_placeholder = "{}";
  bool quote = false;
  std::optional<std::string> workdir;

  std::vector<SourceSpec> sources;
  TableFormat table;
  bool link = false;
  std::optional<std::size_t> rows_per_job;
  bool fill_command_line = false;
  bool repeat_words = false;
  bool pipe = false;
  std::optional<std::size_t> block_bytes;

  std::optional<std::string> tag;
  std::optional<std::string> results;
  bool progress = false;

  bool help = false;
  bool version = false;
  bool status = false;
  bool json = false;
  std::optional<std::string> report;

  /// The flags and the command as typed, if `::: VALUES` after them would run just those values.
  std::optional<std::vector<std::string>> rerun_prefix;
};

}  // namespace weft::cli
