#pragma once

// The options that both benchmark programs take.

#include <CLI/App.hpp>
#include <functional>
#include <string>
#include <vector>

#include "harness/measure.hpp"

namespace bench {

struct Selection {
  /// Adds the options to `app`, which fills in the fields below when it parses.
  Selection(CLI::App& app, const std::vector<Workload>& all);

  bool by_name = false;
  std::vector<const Workload*> workloads;
  std::vector<int> workers;
  Effort effort;
};

/// Parses the command line and calls `run`, or prints what went wrong. Gives the exit status.
int parse_and_run(CLI::App& app, int argc, char** argv, const std::function<void()>& run);

}  // namespace bench
