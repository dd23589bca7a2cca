#pragma once

#include <weft/detail/task/propagation.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

/// Gives the running task if it will end with the awaiting coroutine's value, and otherwise null. A
/// cancel would replace that value, so such a task is sealed before it takes anything.
struct WholeTask {
  struct Operation {
    using Value = TaskState*;

    explicit Operation(WholeTask /*description*/) noexcept {}
    bool start(Resumer next) noexcept {
      task = sealable_task(next.frame().caller);
      return false;
    }
    static Failure take_failure() noexcept { return {}; }
    [[nodiscard]] TaskState* take_value() const noexcept { return task; }

    TaskState* task = nullptr;
  };
};

/// Ends the coroutine that awaits it if `task` must take nothing.
[[nodiscard]] inline auto seal(TaskState* task) {
  return fail(task != nullptr ? task->seal() : Failure());
}

}  // namespace weft::detail
