#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <nlohmann/json.hpp>

#include "cli/overview.hpp"
#include "cli/printable.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

using Json = nlohmann::json;

Json or_null(const std::optional<std::uint64_t>& count) { return count ? Json(*count) : Json(); }

Json spelled(const std::vector<std::string>& texts, const auto& spell) {
  Json list = Json::array();
  for (const std::string& text : texts) list.push_back(spell(text));
  return list;
}

Json status_entry(const Overview& overview, const batch::Record& job) {
  const bool ended = job.state == batch::State::kSucceeded || job.state == batch::State::kFailed;
  Json entry{{"id", job.id.hex()},
             {"name", as_utf8(job.name)},
             {"sequence", job.sequence},
             {"command", as_utf8(job.command)},
             {"values", spelled(job.values, as_utf8)},
             {"state", overview.state_of(job)}};
  if (entry["values"] != Json(job.values)) {
    entry["values_base64"] =
        spelled(job.values, [](const std::string& value) { return absl::Base64Escape(value); });
  }
  if (job.state != batch::State::kSkipped) {
    entry["start"] = seconds_of(job.start.time_since_epoch());
    entry["attempts"] = job.attempts;
    entry["host"] = as_utf8(job.host);
  }
  if (ended) {
    entry["elapsed"] = seconds_of(job.elapsed);
    entry["exit_status"] = job.ending.exit_status();
  }
  if (job.state == batch::State::kFailed) entry["stderr"] = as_utf8(job.stderr_tail);
  if (!job.ending.ok()) entry["cause"] = as_utf8(job.ending.describe());
  return entry;
}

}  // namespace

// Jobs are written one at a time: a tree of a million would take gigabytes.
std::string status_json(const Overview& overview) {
  Json head{{"version", 1},
            {"state", overview.state()},
            {"total", or_null(overview.total())},
            {"not_started", or_null(overview.not_started())},
            {"damaged_records", overview.journal.damaged}};
  for (const char* const state : kJobStates) head[state] = overview.count(state);
  std::string text = head.dump();
  text.pop_back();
  text += ",\"jobs\":[";
  for (const batch::Record& job : overview.journal.jobs) {
    absl::StrAppend(&text, text.ends_with('[') ? "\n" : ",\n", status_entry(overview, job).dump());
  }
  return text + "\n]}\n";
}

}  // namespace weft::cli
