#pragma once

#include <string>

#include "harness/sample.hpp"

namespace bench {

void add_implementation(const std::string& system, Implementation implementation);

/// Null when the system does not have the workload.
const Implementation* find_implementation(const std::string& system, const std::string& workload);

}  // namespace bench
