#include "sched/serial_scheduler.hpp"

namespace weft::detail {

void nudge(Scheduler& loop) noexcept {
  struct Nudge : Job, Cached {
    Nudge() noexcept
        : Job([](Job& job, Fate /*either*/) noexcept { delete static_cast<Nudge*>(&job); }) {}
  };
  loop.post(*new (Essential{}) Nudge);
}

void SerialScheduler::arm(Timer& timer) noexcept {
  const TimerQueue::OnArm outcome = timers_.arm(timer);
  if (outcome == TimerQueue::OnArm::kRefused) timer.discard();
  if (outcome == TimerQueue::OnArm::kEarliest && thread_state.scheduler != this) nudge(*this);
}

void SerialScheduler::collect_timers() noexcept {
  const TimePoint time = now();
  if (timers_.next_deadline() > time) return;
  JobList due;
  timers_.expire(time, due);
  for_each_job(due.take_all(), [this](Job& job) { queue_.push(job); });
}

void SerialScheduler::stop() noexcept {
  // What the discarded jobs post as they die must meet the closed inbox.
  if (thread_state.serial == &queue_) thread_state.serial = nullptr;
  queue_.close();
  const auto discard = [](Job& job) { job.discard(); };
  for_each_job(std::exchange(iteration_, nullptr), discard);
  for_each_job(queue_.take_all(), discard);
  timers_.close();
}

}  // namespace weft::detail
