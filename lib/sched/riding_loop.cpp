#include "sched/riding_loop.hpp"

namespace weft::detail {

void RidingLoop::submit(Job& job) noexcept {
  switch (queue_.hand_in(job)) {
    case SerialQueue::OnPush::kQueued:
      break;
    case SerialQueue::OnPush::kWake:
      retain();
      host().post(turn_);
      break;
    case SerialQueue::OnPush::kRefused:
      job.discard();
  }
}

void RidingLoop::take_turn(Job& job, Fate fate) noexcept {
  RidingLoop& loop = static_cast<Turn&>(job).loop;
  if (fate == Fate::kDiscard) {
    loop.stop();
  } else if (!loop.run_until_rest()) {
    loop.host().post(job);
    return;
  }
  const SchedulerRef turn_is_over = loop.adopt_reference();
}

bool RidingLoop::run_until_rest() noexcept {
  bool others_wait = false;
  // Before any job runs: this thread may have handed in jobs that must precede its next ones.
  queue_.collect();
  while (!others_wait) {
    {
      const SchedulerScope scope(*this, nullptr, &queue_);
      while (in_iteration() || begin_iteration()) {
        run_next();
        if (--thread_state.budget < 0) break;
      }
    }
    if (queue_.closed()) return true;
    if (!in_iteration() && queue_.empty()) {
      set_alarm();
      if (queue_.rest()) return true;  // Another thread may carry the loop from here on.
    }
    others_wait = thread_state.budget < 0 && host().should_yield();
  }
  return false;
}

void RidingLoop::set_alarm() noexcept {
  const TimePoint deadline = timers_.next_deadline();
  if (deadline == kNever) return;
  // An alarm that is early, or cannot be withdrawn, will bring the loop back here.
  if (alarm_.set.load(kAcquire) && (alarm_.deadline <= deadline || !withdraw_alarm())) return;
  retain();
  alarm_.set.store(true, kRelaxed);
  alarm_.deadline = deadline;
  host().arm(alarm_);
}

bool RidingLoop::withdraw_alarm() noexcept {
  if (!alarm_.disarm()) return false;
  alarm_.set.store(false, kRelaxed);
  const SchedulerRef alarm_is_off = adopt_reference();
  return true;
}

void RidingLoop::on_alarm(Job& job, Fate fate) noexcept {
  auto& alarm = static_cast<Alarm&>(job);
  const SchedulerRef alarm_is_off = alarm.loop.adopt_reference();
  alarm.set.store(false, kRelease);
  if (fate == Fate::kRun) nudge(alarm.loop);
}

void RidingLoop::stop() noexcept {
  SerialScheduler::stop();
  withdraw_alarm();
}

bool RidingLoop::stop_if_resting() noexcept {
  if (!queue_.stop_resting()) return false;
  // The callbacks that it destroys may own the Loop, whose destructor must not wait here.
  const SchedulerScope scope(*this, nullptr, &queue_);
  stop();
  return true;
}

}  // namespace weft::detail
