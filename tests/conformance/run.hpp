#pragma once

#include <string>

#include "conformance/scenario.hpp"

namespace weft::conformance {

/// Runs a scenario on a loop with a virtual clock, and gives its trace, header included.
[[nodiscard]] std::string trace_on_loop(const Scenario& scenario);

/// Runs a scenario on a pool of four, where the order is free. Gives the faults, each on a line,
/// and then the trace; or nothing if the run ended, each coroutine ended once, and nothing leaked.
[[nodiscard]] std::string faults_on_pool(const Scenario& scenario);

}  // namespace weft::conformance
