#include "harness/selection.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <weft/processors.hpp>

namespace bench {
namespace {

std::vector<int> doublings_up_to(int processors) {
  std::vector<int> counts;
  for (int count = 1; count < processors; count *= 2) counts.push_back(count);
  counts.push_back(processors);
  return counts;
}

// A name selects a workload, or each size of one: `parallel_for` is `parallel_for_1k` and so on.
std::vector<const Workload*> named(const std::vector<Workload>& all,
                                   const std::vector<std::string>& names) {
  std::vector<const Workload*> chosen;
  for (const std::string& name : names) {
    const std::size_t before = chosen.size();
    for (const Workload& workload : all) {
      if (name == workload.name || name == workload.implementation) chosen.push_back(&workload);
    }
    if (chosen.size() == before) throw std::runtime_error("no workload " + name + "; see --list");
  }
  return chosen;
}

}  // namespace

Selection::Selection(CLI::App& app, const std::vector<Workload>& all)
    : workers(doublings_up_to(static_cast<int>(weft::available_processors()))) {
  for (const Workload& workload : all) workloads.push_back(&workload);

  const auto choose = [this, &all](const std::vector<std::string>& names) {
    workloads = named(all, names);
    by_name = true;
  };
  const auto list = [&all] {
    for (const Workload& workload : all) std::cout << workload.name << '\n';
    throw CLI::Success();
  };
  app.add_option_function<std::vector<std::string>>("workloads", choose, "Only these workloads");
  app.add_flag_callback("--list", list, "Print the workloads' names");
  app.add_option("-w,--workers", workers, "Worker counts, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 4096));
  app.add_option("-r,--repetitions", effort.repetitions, "Samples behind each median")
      ->check(CLI::Range(1, 1000));
  app.add_option("--seconds", effort.seconds, "The least that one sample lasts")
      ->check(CLI::Range(1e-6, 60.0));
}

int parse_and_run(CLI::App& app, int argc, char** argv, const std::function<void()>& run) {
  try {
    CLI11_PARSE(app, argc, argv);
    run();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << app.get_name() << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace bench
