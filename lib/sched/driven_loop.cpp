#include "sched/driven_loop.hpp"

#include <algorithm>
#include <stdexcept>

#include "sched/depot.hpp"

namespace weft::detail {
namespace {

/// How often a loop that always has ready jobs looks for I/O.
constexpr std::chrono::microseconds kBusyPollInterval{50};

}  // namespace

DrivenLoop::Driver::Driver(DrivenLoop& loop) : loop_(loop), scope_(loop, nullptr, &loop.queue_) {
  loop.check_process();
  if (loop.driven_.exchange(true, kAcquire)) {
    throw std::logic_error("weft: the loop is already running");
  }
  loop.queue_.stop_resting();
}

DrivenLoop::Driver::~Driver() { loop_.driven_.store(false, kRelease); }

void DrivenLoop::Driver::iterate() noexcept {
  loop_.queue_.collect();
  loop_.poll_io();
  // The next deadline may be that of a disarmed timer, so one jump is not always enough.
  while (loop_.queue_.empty() && loop_.may_jump()) {
    loop_.virtual_now_.store(std::max(loop_.now(), loop_.timers_.next_deadline()), kRelaxed);
    loop_.collect_timers();
  }
  loop_.begin_iteration();
  while (loop_.in_iteration()) loop_.run_next();
}

void DrivenLoop::Driver::wait(TimePoint limit) noexcept {
  loop_.queue_.collect();
  if (!loop_.queue_.empty() || loop_.may_jump()) return;
  const TimePoint deadline = loop_.timers_.next_deadline();
  if (deadline != kNever && deadline <= loop_.now()) return;
  if (!loop_.virtual_time_) limit = std::min(limit, deadline);
  limit = std::min(limit, tend_depot());

  if (!loop_.queue_.rest()) return;
  if (loop_.bell_.wait(limit) == Bell::Heard::kRetirement) {
    return loop_.wait_in(*loop_.poller_.load(kAcquire), limit);
  }
  loop_.queue_.stop_resting();
}

void DrivenLoop::wait_in(Poller& poller, TimePoint limit) noexcept {
  if (limit < alarm_) poller.set_alarm(alarm_ = limit);
  Poller::Events events;
  poller.wait(events);
  if (events.alarm) alarm_ = kNever;
  queue_.stop_resting();
  last_poll_ = TimePoint::clock::now();
  poller.dispatch(events);
}

TimePoint DrivenLoop::Driver::next_needed() noexcept {
  // A ring that is left unheard would keep the descriptor readable for ever.
  if (Poller* const poller = loop_.poller_.load(kAcquire)) loop_.take_events(*poller);
  if (loop_.queue_.closed()) return kNever;
  if (!loop_.queue_.empty() || !loop_.queue_.rest()) return loop_.now();
  return loop_.timers_.next_deadline();
}

bool DrivenLoop::may_jump() const noexcept {
  return virtual_time_ && timers_.next_deadline() != kNever && clock_holds_.load(kRelaxed) == 0;
}

void DrivenLoop::poll_io() noexcept {
  Poller* const poller = poller_.load(kAcquire);
  if (poller == nullptr || !poller->has_client()) return;
  const TimePoint time = TimePoint::clock::now();
  if (!queue_.empty() && time - last_poll_ < kBusyPollInterval) return;
  last_poll_ = time;
  take_events(*poller);
}

void DrivenLoop::take_events(Poller& poller) noexcept {
  Poller::Events events;
  poller.poll(events);
  if (events.alarm) alarm_ = kNever;
  poller.dispatch(events);
}

TimePoint DrivenLoop::now() const noexcept {
  return virtual_time_ ? virtual_now_.load(kRelaxed) : Scheduler::now();
}

Poller& DrivenLoop::poller() {
  if (poller_.load(kAcquire) == nullptr) {
    const std::lock_guard guard(poller_mutex_);
    if (!poller_storage_) poller_storage_.emplace().use_epoll();
    poller_.store(&*poller_storage_, kRelease);
    if (bell_.retire()) poller_storage_->ring();
  }
  return *poller_storage_;
}

void DrivenLoop::submit(Job& job) noexcept {
  if (orphaned()) return;
  const bool accepted = gate_.pass([&] {
    if (queue_.hand_in(job) != SerialQueue::OnPush::kWake) return;
    if (!bell_.ring()) poller_.load(kAcquire)->ring();
    if (wake_) wake_();
  });
  if (!accepted) job.discard();
}

void DrivenLoop::stop() noexcept {
  stop_accepting();
  gate_.close();
  SerialScheduler::stop();
}

}  // namespace weft::detail
