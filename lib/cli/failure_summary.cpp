#include "cli/failure_summary.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <vector>

#include "cli/printable.hpp"
#include "cli/quote.hpp"

namespace weft::cli {
namespace {

constexpr std::size_t kFailuresShown = 10;

// A command line for just the failed values, if there is a short one that survives being copied.
std::optional<std::string> rerun_command(const std::vector<batch::Record>& failures,
                                         const Settings& settings) {
  constexpr std::size_t kLongestCommand = 1000;
  if (!settings.rerun_prefix) return std::nullopt;
  std::string command = "weft";
  for (const std::string& word : *settings.rerun_prefix) {
    // The jobs would get other numbers, and might overwrite the files of those that succeeded.
    if (word.find("{#") != std::string::npos) return std::nullopt;
    absl::StrAppend(&command, " ", word == "{}" ? word : quote(word));
  }
  command += " :::";
  for (const batch::Record& failure : failures) {
    for (const std::string& value : failure.values) {
      if (value.starts_with(":::")) return std::nullopt;
      absl::StrAppend(&command, " ", quote(value));
    }
  }
  if (printable(command, kLongestCommand) != command) return std::nullopt;
  return command;
}

std::string advice(const std::vector<batch::Record>& failures, std::uint64_t failed,
                   const Settings& settings) {
  if (!settings.run.journal.empty()) {
    return settings.job_file && settings.run.resume == batch::Resume::kFailed
               ? "To run only what is left, repeat the command. --status shows the errors."
               : "To run only these again, use --resume-failed. --status shows the errors.";
  }
  if (settings.job_file) return "From a saved job file, a second run does only what is left.";
  if (const auto command = rerun_command(failures, settings);
      command && failures.size() == failed) {
    return "To run only these again: " + *command;
  }
  return "With --joblog FILE, a later --resume-failed runs only the jobs that failed.";
}

}  // namespace

std::string failure_summary(const batch::Summary& summary, const Settings& settings) {
  const batch::Progress& progress = summary.progress;
  if (progress.failed == 0) return {};
  std::vector<batch::Record> failures = summary.failures;
  std::ranges::sort(failures, {}, &batch::Record::sequence);

  std::string text = absl::StrCat("weft: ", progress.failed, " of ",
                                  job_count(progress.total.value_or(progress.done())), " failed");
  if (progress.skipped > 0) absl::StrAppend(&text, ", ", progress.skipped, " skipped");
  if (!summary.complete) {
    text += summary.halt_status ? "; --halt ended the run" : "; the run ended early";
    if (progress.total > progress.done())
      absl::StrAppend(&text, " with ", *progress.total - progress.done(), " unfinished");
  }
  text += '\n';
  const std::size_t shown = std::min(failures.size(), kFailuresShown);
  for (std::size_t i = 0; i < shown; ++i) {
    absl::StrAppend(&text, "  ", printable(label_of(failures[i])), ": ",
                    printable(cause_of(failures[i])), "\n");
  }
  if (shown > 0 && progress.failed > shown) {
    absl::StrAppend(&text, "  and ", progress.failed - shown, " more\n");
  }
  return absl::StrCat(text, advice(failures, progress.failed, settings), "\n");
}

}  // namespace weft::cli
