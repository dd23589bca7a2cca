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

  void request() const noexcept { task_.cancel(Failure::cancellation()); }

  /// For the task, as it leaves the block after a `request`. True if nobody else has cancelled it
  /// since it entered.
  [[nodiscard]] bool withdraw() const noexcept {
    // On a pool the request can come while the task is running, and still be undelivered here.
    return task_.word().uncancel(tick_for_tick() ? 0 : earlier_) <= earlier_;
  }

 private:
  static bool tick_for_tick() noexcept { return thread_state.serial != nullptr; }

  TaskState& task_;
  std::uint32_t earlier_;
};

}  // namespace weft::detail
