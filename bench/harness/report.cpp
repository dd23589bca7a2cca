#include "harness/report.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>

namespace bench {
namespace {

std::string with_unit(double value, Unit unit) {
  if (unit == Unit::kBytes) return rounded(value) + " B";
  if (unit == Unit::kPercentOfCore) return absl::StrFormat("%.3f%%", value);
  return value < 1e6 ? rounded(value) : rounded(value / 1e6) + " ms";
}

// The share of its one-worker time that weft took on two.
std::optional<double> second_worker_effect(const Row& row, const std::vector<Row>& rows) {
  if (row.workers != 2 || !row.workload->scaling || !row.medians.contains("weft")) return {};
  const auto alone = std::ranges::find_if(
      rows, [&](const Row& other) { return other.name == row.name && other.workers == 1; });
  if (alone == rows.end()) return {};
  return row.medians.at("weft") / alone->medians.at("weft");
}

struct Judgement {
  std::string ratio = {};
  std::string must = {};
  std::string goal = {};
  std::string verdict = {};
};

Judgement judge(const Row& row) {
  const Workload& workload = *row.workload;
  if (workload.ceiling && row.medians.contains("weft")) {
    return {.must = with_unit(*workload.ceiling, workload.unit),
            .verdict = row.medians.at("weft") <= *workload.ceiling ? "must" : "MISSED"};
  }
  if (!workload.target) return {};
  const auto& [peer, must, goal] = *workload.target;
  Judgement result{.must = absl::StrCat(must, "x"), .goal = goal ? absl::StrCat(*goal, "x") : ""};
  if (const auto against = compare(row, peer)) {
    result.ratio = absl::StrFormat("%.2fx %-7s", against->ratio, against->peer);
    result.verdict = against->ratio < must ? "MISSED" : "must";
    if (goal && against->ratio >= *goal) result.verdict = "goal";
  }
  return result;
}

std::string line_of(const std::string& name, const std::string& workers,
                    const std::vector<std::string>& figures, const Judgement& judgement,
                    const std::string& scaling) {
  std::string line = absl::StrFormat("%-18s %7s", name, workers);
  for (const std::string& figure : figures) absl::StrAppendFormat(&line, " %8s", figure);
  absl::StrAppendFormat(&line, " %15s %7s %5s  %-7s %s", judgement.ratio, judgement.must,
                        judgement.goal, judgement.verdict, scaling);
  return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace

std::optional<Comparison> compare(const Row& row, const std::string& peer) {
  if (!row.medians.contains("weft")) return {};
  std::optional<Comparison> closest;
  for (const auto& [system, median] : row.medians) {
    if (system == "weft" || (!peer.empty() && system != peer)) continue;
    const double ratio = median / row.medians.at("weft");
    if (!closest || ratio < closest->ratio) closest = {system, ratio};
  }
  return closest;
}

std::string rounded(double value) {
  const int decimals = value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0;
  return absl::StrFormat("%.*f", decimals, value);
}

std::string table_heading() {
  return line_of("ns per operation", "workers", {kSystems.begin(), kSystems.end()},
                 {"weft's speed ", "must", "goal", "reached"}, "2 workers / 1");
}

std::string table_line(const Row& row, const std::vector<Row>& rows) {
  std::vector<std::string> figures;
  for (const char* system : kSystems) {
    const bool measured = row.medians.contains(system);
    figures.push_back(measured ? with_unit(row.medians.at(system), row.workload->unit) : "-");
  }
  std::string scaling;
  if (const auto effect = second_worker_effect(row, rows)) {
    const double limit = *row.workload->scaling;
    scaling = absl::StrFormat("%.2f", *effect);
    if (*effect > limit) absl::StrAppend(&scaling, " MISSED ", limit);
  }
  return line_of(row.name, std::to_string(row.workers), figures, judge(row), scaling);
}

std::string as_json(const std::vector<Row>& rows) {
  constexpr std::array kKeyByUnit{"ns_per_op", "bytes_per_task", "percent_of_core"};
  std::vector<std::string> records;
  for (const Row& row : rows) {
    for (const auto& [system, median] : row.medians) {
      records.push_back(absl::StrFormat(
          R"(  {"workload": "%s", "workers": %d, "system": "%s", "%s": %.6g})", row.name,
          row.workers, system, kKeyByUnit.at(static_cast<int>(row.workload->unit)), median));
    }
  }
  return "[\n" + absl::StrJoin(records, ",\n") + "\n]\n";
}

}  // namespace bench
