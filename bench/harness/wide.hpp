#pragma once

// The wide suite: how the cost per item of each public operation changes with its size.

#include <string>
#include <vector>

#include "harness/measure.hpp"

namespace bench {

/// The operations, each with an implementation for the systems "loop" and "pool".
std::vector<Workload>& wide_operations();

/// Prints a line for each operation on a loop, and on a pool of each size.
void print_wide_table(const std::vector<const Workload*>& operations,
                      const std::vector<int>& worker_counts, Effort effort);

}  // namespace bench
