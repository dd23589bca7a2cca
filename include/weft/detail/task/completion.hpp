#pragma once

#include <weft/detail/sched/scheduler.hpp>
#include <weft/detail/task/wait.hpp>

namespace weft::detail {

/// A wait for one event that is outside weft's control: a thread, or another library. It always
/// lasts until `complete`. Override `interrupt` to pass a cancel on as a request.
class Completion : public Wait {
 public:
  /// Any thread, once, before or after the task suspends. The object may be gone when it returns.
  void complete() noexcept;

 protected:
  ~Completion() = default;

  [[nodiscard]] bool completed() const noexcept { return waiter_.load(kAcquire) == this; }
  [[nodiscard]] bool enlist(TaskState& task) noexcept override;
  [[nodiscard]] Blocker blocker() const noexcept override {
    return {.what = "another thread or library", .over = completed()};
  }

 private:
  Atomic<void*> waiter_{nullptr};  // The task, or `this` once complete.
};

/// Keeps the current executor's virtual clock from jumping while work is out on another thread.
class ClockHold : public Pinned {
 public:
  ClockHold() noexcept : scheduler_(*thread_state.scheduler) { scheduler_.hold_clock(+1); }
  ~ClockHold() { scheduler_.hold_clock(-1); }

 private:
  Scheduler& scheduler_;
};

}  // namespace weft::detail
