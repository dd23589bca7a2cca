#pragma once

#include <weft/detail/sched/scheduler.hpp>

#include "io/watchpoint.hpp"

namespace weft::detail {

/// The watchpoint of `descriptor` in the epoll set where the threads of `scheduler` wait.
///
/// Throws: std::system_error if the descriptor is negative or the set cannot be made.
[[nodiscard]] Watchpoint& watchpoint_of(Scheduler& scheduler, int descriptor);

}  // namespace weft::detail
