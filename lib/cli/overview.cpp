#include "cli/overview.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "cli/printable.hpp"

namespace weft::cli {

using batch::Record;
using batch::State;

Overview::Overview(std::string batch_name, batch::Journal read, const batch::Graph* graph)
    : name(std::move(batch_name)), journal(std::move(read)) {
  // Editing a named job gives it a new identity, and leaves its old record behind.
  absl::flat_hash_set<std::string> seen;
  std::ranges::reverse(journal.jobs);
  std::erase_if(journal.jobs, [&](const Record& job) {
    return (graph != nullptr && !graph->find(job.name)) ||
           (!job.name.empty() && !seen.insert(job.name).second);
  });
  std::ranges::reverse(journal.jobs);

  // If the last run's own records account for its whole batch, the older ones are not part of it.
  if (journal.runs.empty()) return;
  const batch::RunRecord& last = journal.runs.back();
  const auto is_older = [&](const Record& job) {
    return job.state != State::kSkipped && job.start < last.start;
  };
  const auto older = static_cast<std::uint64_t>(std::ranges::count_if(journal.jobs, is_older));
  if (last.total == journal.jobs.size() - older) std::erase_if(journal.jobs, is_older);
}

std::string_view Overview::state() const {
  if (journal.live) return "running";
  return !journal.runs.empty() && journal.runs.back().complete ? "finished" : "stopped";
}

std::string_view Overview::state_of(const Record& job) const {
  switch (job.state) {
    case State::kSucceeded:
      return "succeeded";
    case State::kFailed:
      return "failed";
    case State::kSkipped:
      return "skipped";
    case State::kStarted:
      break;
  }
  const bool in_live_run =
      journal.live && !journal.runs.empty() && job.start >= journal.runs.back().start;
  return in_live_run ? "running" : "interrupted";
}

std::uint64_t Overview::count(std::string_view state) const {
  return static_cast<std::uint64_t>(
      std::ranges::count(journal.jobs, state, [this](const Record& job) { return state_of(job); }));
}

std::optional<std::uint64_t> Overview::total() const {
  if (journal.runs.empty() || !journal.runs.back().total) return std::nullopt;
  return std::max<std::uint64_t>(*journal.runs.back().total, journal.jobs.size());
}

std::optional<std::uint64_t> Overview::not_started() const {
  const std::optional<std::uint64_t> all = total();
  if (!all) return std::nullopt;
  return *all - journal.jobs.size();
}

std::string Overview::headline() const {
  std::string text =
      absl::StrCat(std::string(state()), ": ", job_count(total().value_or(journal.jobs.size())),
                   total() ? "" : " so far");
  for (const char* const state : kJobStates) {
    if (const std::uint64_t jobs = count(state)) absl::StrAppend(&text, ", ", jobs, " ", state);
  }
  if (const std::uint64_t jobs = not_started().value_or(0)) {
    absl::StrAppend(&text, ", ", jobs, " not started");
  }
  if (total() && total() != journal.runs.back().total) {
    absl::StrAppend(&text, " (over all runs; the last had ", job_count(*journal.runs.back().total),
                    ")");
  }
  return text;
}

std::vector<std::size_t> Overview::critical_path() const {
  const std::vector<Record>& jobs = journal.jobs;
  absl::flat_hash_map<std::string_view, std::size_t> by_name;
  std::optional<std::size_t> last;
  const auto end_of = [&](std::size_t i) { return jobs[i].start + jobs[i].elapsed; };
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (jobs[i].state == State::kSkipped) continue;
    if (!jobs[i].name.empty()) by_name[jobs[i].name] = i;
    if (!last || end_of(i) >= end_of(*last)) last = i;
  }
  if (!last) return {};
  std::vector<std::size_t> path{*last};
  // Records of different runs can form a cycle, so each job is taken out once it is used.
  by_name.erase(jobs[*last].name);
  while (const auto previous = by_name.extract(jobs[path.back()].waited_for)) {
    path.push_back(previous.mapped());
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace weft::cli
