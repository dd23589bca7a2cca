#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <span>

#include "cli/overview.hpp"
#include "cli/printable.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

using batch::Record;
using batch::State;

void append_stderr_tail(const std::string& tail, std::string& text) {
  constexpr std::size_t kLinesShown = 10;
  const std::vector<std::string> lines =
      absl::StrSplit(tail, absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  for (const std::string& line : std::span(lines).last(std::min(lines.size(), kLinesShown))) {
    absl::StrAppend(&text, "  | ", printable(line, tail.size() * 4), "\n");
  }
}

void append_job(const Overview& overview, const Record& job, std::string& text) {
  const std::string state(overview.state_of(job));
  if (job.state == State::kFailed) text += '\n';
  absl::StrAppend(&text, state, ": ", printable(label_of(job)));
  if (job.state == State::kSkipped) absl::StrAppend(&text, ": ", printable(job.ending.problem));
  if (state == "running") {
    absl::StrAppend(&text, " (", format_duration(std::chrono::system_clock::now() - job.start),
                    ")");
  }
  text += '\n';
  if (job.state != State::kFailed) return;
  absl::StrAppend(&text, "  ", printable(cause_of(job)), " (", format_duration(job.elapsed), ")\n");
  if (!job.name.empty()) absl::StrAppend(&text, "  $ ", printable(job.command, 1000), "\n");
  append_stderr_tail(job.stderr_tail, text);
}

}  // namespace

std::string status_text(const Overview& overview) {
  constexpr std::size_t kOthersShown = 20;
  std::string text = absl::StrCat(printable(overview.name), ": ", overview.headline(), "\n");
  if (overview.journal.damaged > 0) {
    absl::StrAppend(&text, "damaged records: ", overview.journal.damaged,
                    "; their jobs run again\n");
  }
  // Failures come last, where they stay on the screen.
  for (const State state : {State::kStarted, State::kSkipped, State::kFailed}) {
    std::size_t seen = 0;
    for (const Record& job : overview.journal.jobs) {
      if (job.state == state && (state == State::kFailed || ++seen <= kOthersShown)) {
        append_job(overview, job, text);
      }
    }
    if (seen > kOthersShown) absl::StrAppend(&text, "and ", seen - kOthersShown, " more\n");
  }
  return text;
}

}  // namespace weft::cli
