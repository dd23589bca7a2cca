#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/overview.hpp"
#include "cli/printable.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kReportPage =
#include "report_page.inc"
    ;

struct Timeline {
  /// In seconds, for each job and for each run after the first.
  std::vector<double> starts;
  std::vector<double> resumes;
};

// Lays the runs end to end, since days may have passed between them.
Timeline lay_out(const batch::Journal& journal) {
  const std::vector<batch::Record>& jobs = journal.jobs;
  std::vector<std::size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return jobs[i].start; });

  Timeline timeline{.starts = std::vector<double>(jobs.size())};
  auto next_run = journal.runs.begin();
  std::optional<batch::WallTime> run_origin;
  double run_offset = 0;
  double end = 0;
  for (const std::size_t i : order) {
    if (jobs[i].state == batch::State::kSkipped) continue;
    const auto before = next_run;
    while (next_run != journal.runs.end() && next_run->start <= jobs[i].start) ++next_run;
    if (next_run != before || !run_origin) {
      if (run_origin) timeline.resumes.push_back(end);
      run_origin = jobs[i].start;
      run_offset = end;
    }
    timeline.starts[i] = run_offset + seconds_of(jobs[i].start - *run_origin);
    end = std::max(end, timeline.starts[i] + seconds_of(jobs[i].elapsed));
  }
  return timeline;
}

// A row of `jobs` in the page's script, which names the fields.
Json report_entry(const Overview& overview, const batch::Record& job, double start) {
  constexpr std::size_t kLongestText = 2000;
  const std::string_view state = overview.state_of(job);
  const double seconds = state == "running"
                             ? seconds_of(std::chrono::system_clock::now() - job.start)
                             : seconds_of(job.elapsed);
  return Json::array({as_utf8(job.name), printable(job.command, kLongestText), state,
                      std::llround(start * 1e6), std::llround(seconds * 1e6), as_utf8(job.host),
                      job.slot, job.ending.ok() ? "" : as_utf8(cause_of(job)),
                      as_utf8(job.stderr_tail)});
}

}  // namespace

// Jobs are written one at a time: a tree of a million would take gigabytes.
std::string report_page(const Overview& overview) {
  const Timeline timeline = lay_out(overview.journal);
  std::string data = '[' + Json{{"name", as_utf8(overview.name)},
                                {"headline", overview.headline()},
                                {"path", overview.critical_path()},
                                {"resumes", timeline.resumes}}
                               .dump();
  for (std::size_t i = 0; i < timeline.starts.size(); ++i) {
    const Json entry = report_entry(overview, overview.journal.jobs[i], timeline.starts[i]);
    absl::StrAppend(&data, ",\n", entry.dump());
  }
  // Without `<`, no text can end the element that holds it.
  return absl::StrReplaceAll(
      {kReportPage.data(), kReportPage.size()},
      {{"REPORT_DATA", absl::StrReplaceAll(data + ']', {{"<", "\\u003c"}})}});
}

}  // namespace weft::cli
