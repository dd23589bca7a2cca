#pragma once

// Measurements other than throughput, written once for every system.

#include <functional>
#include <vector>

#include "harness/sample.hpp"

namespace bench {

/// The value that a `fraction` of the values lie below, interpolated.
double quantile(std::vector<double> values, double fraction);

double resident_bytes();

/// Hands a function to a scheduler from outside it.
using Submit = std::function<void(std::function<void()>)>;

/// How long a function takes to start on a scheduler that has had time to fall asleep.
Sample time_wake_ups(Request request, const Submit& submit);

/// The percentage of a core that the other threads use once the scheduler has run one function.
Sample watch_idling(const Submit& submit);

}  // namespace bench
