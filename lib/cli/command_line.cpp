#include "cli/command_line.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "cli/flag_reader.hpp"
#include "cli/record_reader.hpp"
#include "cli/refusal.hpp"

namespace weft::cli {
namespace {

bool is_source_marker(const std::string& word) {
  return word == ":::" || word == ":::+" || word == "::::" || word == "::::+";
}

// Applies the flags that `arguments` starts with, and returns the rest.
std::vector<std::string> apply_flags(std::span<const std::string> arguments, Settings& settings) {
  FlagsAndCommand read = read_flags(arguments);
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(read.flags,
                               [&](const auto& given) { return given.first->name() == name; });
  };
  if (has("--fresh") && (has("--resume") || has("--resume-failed"))) {
    throw Refusal("--fresh and --resume contradict each other");
  }
  const bool has_job_file = has("-f");
  for (const auto& [flag, value] : read.flags) {
    if (flag->scope == Flag::Scope::kCommandLine && has_job_file) {
      throw Refusal(flag->name() + " cannot be used with a job file");
    }
    try {
      flag->apply(settings, value);
    } catch (const Refusal& refusal) {
      throw Refusal(flag->name() + ": " + refusal.what());
    }
  }
  return std::move(read.command);
}

void read_sources(std::span<const std::string> words, std::vector<SourceSpec>& sources) {
  while (!words.empty()) {
    const std::string& marker = words.front();
    const auto end = std::find_if(words.begin() + 1, words.end(), is_source_marker);
    const std::vector<std::string> items(words.begin() + 1, end);
    const bool linked = marker.ends_with('+');
    if (linked && sources.empty()) throw Refusal(marker + " needs a source before it to pair with");
    if (!marker.starts_with("::::")) {
      sources.push_back({.values = items, .linked = linked});
    } else if (items.empty()) {
      throw Refusal(marker + " needs a file");
    } else {
      for (const std::string& path : items) sources.push_back({.path = path, .linked = linked});
    }
    words = {end, words.end()};
  }
}

// Beside the job file or the job log. A log that is a device, such as /dev/stdout, has none.
std::string journal_path(const Settings& settings) {
  const std::string beside = settings.job_file.value_or(settings.run.joblog);
  std::error_code ignored;
  if (beside.empty() || names_descriptor(beside) || std::filesystem::is_other(beside, ignored)) {
    return {};
  }
  const batch::Shard shard = settings.run.shard;
  if (shard.count == 1) return beside + ".journal";
  return absl::StrCat(beside, ".", shard.number, "of", shard.count, ".journal");
}

void check_combination(const Settings& s) {
  const auto refuse_if = [](bool wrong, const char* message) {
    if (wrong) throw Refusal(message);
  };
  refuse_if(s.job_file && !(s.command.empty() && s.sources.empty()),
            "-f takes its commands and inputs from the job file: give no others");
  refuse_if(std::ranges::count(s.sources, "-", &SourceSpec::path) > 1,
            "stdin can be only one of the sources");
  refuse_if(s.json && !s.status, "--json goes with --status");
  refuse_if(s.job_file && s.run.journal.empty() &&
                (s.status || s.report || s.run.resume != batch::Resume::kNo),
            "a job file from a pipe keeps no journal: save it to a file");
  refuse_if((s.status || s.report) && s.run.journal.empty(),
            "--status and --report read a batch's journal: add -f FILE or --joblog FILE");
  refuse_if(s.run.resume != batch::Resume::kNo && s.run.journal.empty(),
            "--resume, --resume-failed and --fresh need --joblog FILE or -f FILE");
  refuse_if(s.slurm && (s.run.terminal || s.run.max_load > 0 || s.run.min_free_memory > 0),
            "--tty, --load and --memfree concern this machine, and cannot be used with --slurm");
  refuse_if(s.block_bytes && !s.pipe, "--block goes with --pipe");
  if (!s.pipe) return;
  refuse_if(s.command.empty(), "--pipe needs a command");
  refuse_if(s.sources.size() > 1 || (!s.sources.empty() && !s.sources.front().path),
            "--pipe reads stdin or one file, and takes no ::: values");
  refuse_if(s.fill_command_line || s.link || s.table.column_separator || s.table.skip_blank,
            "-X, -m, -r, --link and --colsep cannot be used with --pipe");
  refuse_if(s.rows_per_job == 0, "-N must be at least 1 with --pipe");
}

}  // namespace

Settings parse_command_line(std::span<const std::string> arguments) {
  Settings settings;
  settings.run.resume = batch::Resume::kNo;
  const auto first_source = std::ranges::find_if(arguments, is_source_marker);
  settings.command = apply_flags({arguments.begin(), first_source}, settings);
  if (settings.help || settings.version) return settings;

  const bool had_files = !settings.sources.empty();
  read_sources({first_source, arguments.end()}, settings.sources);
  if (!settings.job_file && !had_files && settings.sources.size() <= 1 &&
      !settings.table.has_columns() && !settings.pipe && settings.rows_per_job != 0) {
    settings.rerun_prefix.emplace(arguments.begin(), first_source);
  }
  settings.run.journal = journal_path(settings);
  check_combination(settings);

  settings.shell = settings.job_file ? Shell::for_job_files() : Shell::for_command_line();
  if (settings.shell.dialect == Dialect::kPosix) {
    settings.run.script_shell = settings.shell.prefix.front();
  }
  if (settings.sources.empty()) settings.sources.push_back({.path = "-"});
  if (settings.job_file && settings.run.resume == batch::Resume::kNo) {
    settings.run.resume = batch::Resume::kFailed;
  }
  return settings;
}

}  // namespace weft::cli
