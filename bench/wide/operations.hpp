#pragma once

#include <vector>

#include "harness/workloads.hpp"

namespace bench::wide {

/// Every operation of the suite. Each has an implementation for the systems "loop" and "pool".
std::vector<Workload>& operations();

}  // namespace bench::wide
