#pragma once

#include <span>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

/// Carries a cancel on from `root`, whose `begin_cancel` has answered kDescend.
bool cancel_below(CancelScope root, const Failure& reason) noexcept;

/// Cancels each task once, directly or through one that awaits it, before any of them runs again.
void cancel_together(std::span<const Ref<FutureState>> tasks) noexcept;

}  // namespace weft::detail
