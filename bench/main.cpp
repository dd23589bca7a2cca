#include <CLI/CLI.hpp>
#include <algorithm>
#include <fstream>
#include <iostream>

#include "harness/programs.hpp"
#include "harness/report.hpp"
#include "harness/selection.hpp"

namespace bench {
namespace {

struct Options {
  std::vector<std::string> systems{kSystems.begin(), kSystems.end()};
  bool json = false;
  std::string chart;
};

std::vector<Row> rows_of(const Workload& workload, const Selection& selection,
                         const Options& options) {
  std::vector<Row> rows;
  for (const int workers : selection.workers) {
    if (workload.any_worker_count && workers != selection.workers.back()) continue;
    std::ranges::copy(measure(workload, workers, options.systems, selection.effort),
                      std::back_inserter(rows));
  }
  std::ranges::sort(rows, {}, [](const Row& row) { return std::tie(row.name, row.workers); });
  return rows;
}

void compare_with_peers(const Selection& selection, const Options& options) {
  std::ofstream chart;
  if (!options.chart.empty()) {
    chart.open(options.chart);
    if (!chart) throw std::system_error(errno, std::system_category(), options.chart);
  }
  for (const std::string& system : options.systems) add_external_peer(system);

  if (!options.json) std::cout << table_heading();
  std::vector<Row> rows;
  for (const Workload* workload : selection.workloads) {
    if (options.json && !selection.by_name && workload->unit != Unit::kNanoseconds) continue;
    for (const Row& row : rows_of(*workload, selection, options)) {
      rows.push_back(row);
      if (!options.json) std::cout << table_line(row, rows) << std::flush;
    }
  }
  if (options.json) std::cout << as_json(rows);
  if (chart.is_open()) chart << as_chart(rows);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  CLI::App app("Times weft beside other schedulers; see docs/performance.md.", "weft_bench");
  bench::Selection selection(app, bench::workloads());
  bench::Options options;
  app.add_option("-s,--systems", options.systems, "Only these systems, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(options.systems));
  app.add_flag("--json", options.json, "Print JSON; leaves out memory and idle unless named");
  app.add_option("--chart", options.chart, "Also draw an SVG chart in this file");

  std::string system;
  std::string workload;
  bench::Request request{};
  CLI::App* sample = app.add_subcommand("sample", "Take one unchecked sample, as for a profiler");
  sample->add_option("system", system)->required();
  sample->add_option("workload", workload)->required();
  sample->add_option("workers", request.workers)->required()->check(CLI::PositiveNumber);
  sample->add_option("rounds", request.rounds)->required()->check(CLI::PositiveNumber);
  sample->add_option("size", request.size)->required()->check(CLI::PositiveNumber);

  return bench::parse_and_run(app, argc, argv, [&] {
    *sample ? bench::print_sample(system, workload, request)
            : bench::compare_with_peers(selection, options);
  });
}
