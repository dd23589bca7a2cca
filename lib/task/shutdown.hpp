#pragma once

#include <chrono>
#include <weft/detail/task/future_state.hpp>

namespace weft::detail {

/// How long a destructor waits for tasks before it names them.
inline constexpr std::chrono::seconds kPatience{2};

[[nodiscard]] Ref<FutureState> prepare_shutdown(Scheduler& executor);

/// Begins to shut `executor` down, unless that has begun, and gives the future of its end.
///
/// It cancels the tasks and waits for them, as often as that leaves new ones; then does the same
/// for the loops that ride the executor; then refuses new work. A loop is stopped as well.
FutureState& shut_down(Scheduler& executor) noexcept;

[[nodiscard]] bool shutdown_has_begun(Scheduler& executor) noexcept;

/// `shut_down` for an executor that runs by itself, on a thread that may block.
void shut_down_and_wait(Scheduler& executor) noexcept;

/// Tells the exception handler which tasks the shutdown is waiting for.
void report_slow_shutdown(Scheduler& executor) noexcept;

}  // namespace weft::detail
