#pragma once

#include <weft/detail/sched/scheduler.hpp>

#include "sched/timer_queue.hpp"

namespace weft::detail {

/// What every loop does, whoever carries it: asyncio's iterations over one queue and its timers.
class SerialScheduler : public Scheduler {
 public:
  void arm(Timer& timer) noexcept override;
  [[nodiscard]] bool should_yield() noexcept override { return false; }
  void stop() noexcept override;

 protected:
  SerialScheduler() noexcept : Scheduler(0) {}

  /// Appends what other threads handed in, then the timers that are due. The jobs that are then
  /// ready make up the iteration; what they add waits for the next. False if there are none.
  bool begin_iteration() noexcept {
    queue_.collect();
    if (timers_.next_deadline() != kNever) collect_timers();
    iteration_ = queue_.take_all();
    return iteration_ != nullptr;
  }

  [[nodiscard]] bool in_iteration() const noexcept { return iteration_ != nullptr; }
  void run_next() noexcept { std::exchange(iteration_, iteration_->next)->run(); }

  void collect_timers() noexcept;

  SerialQueue queue_;
  TimerQueue timers_;

 private:
  Job* iteration_ = nullptr;
};

/// Makes a resting loop look at its timers again, and does nothing else.
void nudge(Scheduler& loop) noexcept;

}  // namespace weft::detail
