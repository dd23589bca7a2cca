#pragma once

#include <chrono>
#include <weft/batch/record.hpp>
#include <weft/time.hpp>

namespace weft::batch {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

/// `Duration::max()` if it is endless.
[[nodiscard]] constexpr Duration length_of(Delay delay) {
  return delay.after({}).time_since_epoch();
}

[[nodiscard]] inline WallTime wall_now() {
  return std::chrono::time_point_cast<WallTime::duration>(std::chrono::system_clock::now());
}

}  // namespace weft::batch
