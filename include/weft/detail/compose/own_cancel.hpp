#pragma once

#include <cstdint>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

/// Lets a block, such as a timeout, cancel the task that runs it, and tell that request from
/// anyone else's when it takes it back.
class OwnCancel {
 public:
  /// For the running task, as it enters the block.
  OwnCancel() noexcept
      : task_(running_task()),
        earlier_(tick_for_tick() ? task_.word().requests() : task_.word().delivered_requests()) {}

  [[nodiscard]] TaskState& task() const noexcept { return task_; }

  void request() noexcept { accepted_ = task_.cancel(Failure::cancellation()); }

  /// For the task, as it leaves the block. True if a `request` was accepted, and nobody else has
  /// cancelled the task since it entered.
  [[nodiscard]] bool withdraw() const noexcept {
    // On a pool the request can come while the task is running, and still be undelivered here.
    const bool may_be_pending = !tick_for_tick() || task_.cancel_put_off;
    return accepted_ && task_.word().uncancel(may_be_pending ? earlier_ : 0) <= earlier_;
  }

 private:
  static bool tick_for_tick() noexcept { return thread_state.serial != nullptr; }

  TaskState& task_;
  std::uint32_t earlier_;
  bool accepted_ = false;
};

}  // namespace weft::detail
