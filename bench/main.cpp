#include <CLI/CLI.hpp>
#include <algorithm>
#include <fstream>
#include <iostream>
#include <weft/processors.hpp>

#include "harness/programs.hpp"
#include "harness/report.hpp"
#include "harness/wide.hpp"

namespace bench {
namespace {

struct Options {
  std::vector<std::string> workloads;
  std::vector<std::string> systems{kSystems.begin(), kSystems.end()};
  std::vector<int> workers;
  Effort effort;
  bool json = false;
  std::string chart;
};

std::vector<int> doublings_up_to(int processors) {
  std::vector<int> counts;
  for (int count = 1; count < processors; count *= 2) counts.push_back(count);
  counts.push_back(processors);
  return counts;
}

// A name selects a workload, or each size of one: `parallel_for` is `parallel_for_1k` and so on.
bool answers_to(const Workload& workload, const std::string& name) {
  return name == workload.name || name == workload.implementation;
}

std::vector<const Workload*> select(const std::vector<Workload>& all, const Options& options) {
  std::vector<const Workload*> chosen;
  for (const std::string& name : options.workloads) {
    const std::size_t before = chosen.size();
    for (const Workload& workload : all) {
      if (answers_to(workload, name)) chosen.push_back(&workload);
    }
    if (chosen.size() == before) throw std::runtime_error("no workload " + name + "; see --list");
  }
  if (!options.workloads.empty()) return chosen;
  for (const Workload& workload : all) {
    if (!options.json || workload.unit == Unit::kNanoseconds) chosen.push_back(&workload);
  }
  return chosen;
}

void compare_with_peers(const Options& options) {
  const std::vector<const Workload*> chosen = select(workloads(), options);
  std::ofstream chart;
  if (!options.chart.empty()) {
    chart.open(options.chart);
    if (!chart) throw std::system_error(errno, std::system_category(), options.chart);
  }
  for (const std::string& system : options.systems) add_external_peer(system);

  if (!options.json) std::cout << table_heading();
  std::vector<Row> rows;
  for (const Workload* workload : chosen) {
    const auto first = static_cast<long>(rows.size());
    for (const int workers : options.workers) {
      if (workload->any_worker_count && workers != options.workers.back()) continue;
      std::ranges::copy(measure(*workload, workers, options.systems, options.effort),
                        std::back_inserter(rows));
    }
    std::ranges::sort(rows.begin() + first, rows.end(), {},
                      [](const Row& row) { return std::tie(row.name, row.workers); });
    for (auto row = rows.begin() + first; !options.json && row != rows.end(); ++row) {
      std::cout << table_line(*row, rows) << std::flush;
    }
  }
  if (options.json) std::cout << as_json(rows);
  if (chart.is_open()) chart << as_chart(rows);
}

int run_command_line(int argc, char** argv) {
  Options options{.workloads = {},
                  .workers = doublings_up_to(static_cast<int>(weft::available_processors())),
                  .effort = {},
                  .chart = {}};
  bool list = false;
  bool wide = false;
  CLI::App app("Times weft beside other schedulers. docs/performance.md gives the method.");
  app.add_option("workloads", options.workloads, "Only these workloads")->delimiter(',');
  app.add_flag("--list", list, "Print the workloads' names");
  app.add_option("-s,--systems", options.systems, "Only these systems, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(options.systems));
  app.add_option("-w,--workers", options.workers, "Worker counts, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 4096));
  app.add_option("-r,--repetitions", options.effort.repetitions, "Samples behind each median")
      ->check(CLI::Range(1, 1000));
  app.add_option("--seconds", options.effort.seconds, "The least that one sample lasts")
      ->check(CLI::Range(1e-6, 60.0));
  app.add_flag("--json", options.json, "Print JSON; leaves out memory and idle unless named");
  app.add_option("--chart", options.chart, "Also draw an SVG chart in this file");
  app.add_flag("--wide", wide, "Time each public operation at sizes from 1 to a million")
      ->excludes("--json", "--chart", "--systems");

  std::string system;
  std::string name;
  Request request{};
  CLI::App* sample = app.add_subcommand("sample", "Take one unchecked sample, as for a profiler");
  sample->add_option("system", system)->required();
  sample->add_option("workload", name)->required();
  sample->add_option("workers", request.workers)->required()->check(CLI::PositiveNumber);
  sample->add_option("rounds", request.rounds)->required()->check(CLI::PositiveNumber);
  sample->add_option("size", request.size)->required()->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  if (*sample) {
    print_sample(system, name, request);
  } else if (list) {
    for (const Workload& workload : wide ? wide_operations() : workloads()) {
      std::cout << workload.name << '\n';
    }
  } else if (wide) {
    print_wide_table(select(wide_operations(), options), options.workers, options.effort);
  } else {
    compare_with_peers(options);
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "weft_bench: " << error.what() << '\n';
    return 1;
  }
}
