#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/workloads.hpp"

namespace bench {

/// One workload at one worker count.
struct Row {
  std::string name;
  const Workload* workload;
  int workers;
  std::map<std::string, double> medians;  // for one operation, by system
};

/// Overrides the workloads' own settings.
struct Effort {
  std::optional<double> seconds;
  std::optional<int> repetitions;
};

/// Samples those of `systems` that have the workload, in shuffled order. Gives a row, a second one
/// if the workload reports a tail, and none if no system has it.
///
/// Throws: std::runtime_error when a system's result is wrong.
std::vector<Row> measure(const Workload& workload, int workers,
                         const std::vector<std::string>& systems, Effort effort);

}  // namespace bench
