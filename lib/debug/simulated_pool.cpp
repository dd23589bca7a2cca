#include "debug/simulated_pool.hpp"

#include <stdexcept>

namespace weft::detail {
namespace {

/// A job's delay is the number of ready jobs plus about 2 to this power, at most. A product would
/// let a growing tree of tasks outrun the timeout that is to stop it.
constexpr std::uint64_t kLargestDelayMagnitude = 10;

/// Delays are counted in parts of a step, so that ties, which go to the older job, are rare.
constexpr std::uint64_t kPartsOfAStep = 64;

/// At least one in 2 to this power of the awaits that are ready yields.
constexpr std::uint64_t kLargestYieldMagnitude = 4;

/// The straggler is one of the first jobs, fewer than 2 to this power.
constexpr std::uint64_t kLargestStragglerMagnitude = 14;

/// In lumps, so that a program that does less than this between its sleeps sees exact times.
constexpr std::uint64_t kStepsPerCreep = 1000;
constexpr Delay kCreep = std::chrono::milliseconds(1);

}  // namespace

SimulatedPool::SimulatedPool(std::uint64_t seed)
    : Scheduler(1),
      random_(seed),
      delay_magnitudes_(1 + random_() % (kLargestDelayMagnitude + 1)),
      awaits_per_yield_(std::uint64_t{2} << random_() % kLargestYieldMagnitude) {
  const std::uint64_t among = std::uint64_t{1} << random_() % kLargestStragglerMagnitude;
  straggler_ = random_() % among;
}

bool SimulatedPool::step() noexcept {
  if (disturbed()) collect_handed_in();
  if (++busy_steps_ > kStepsPerCreep) advance_clock(kCreep.after(now()));
  // The next deadline may be that of a disarmed timer, so one jump is not always enough.
  while (ready_.empty()) {
    if (timers_.next_deadline() == kNever) return false;
    advance_clock(std::max(now(), timers_.next_deadline()));
  }
  Job& job = *ready_.top().job;
  ready_.pop();
  ++steps_;
  thread_state.budget = 0;  // So that every await that may yield asks should_yield().
  job.run();
  return true;
}

bool SimulatedPool::should_yield() noexcept {
  thread_state.budget = 0;
  return random_() % awaits_per_yield_ == 0;
}

void SimulatedPool::make_ready(Job& job) noexcept {
  const std::uint64_t magnitude =
      posted_ == straggler_ ? kLargestDelayMagnitude + 1 : random_() % delay_magnitudes_;
  const std::uint64_t longest = (ready_.size() + (std::uint64_t{2} << magnitude)) * kPartsOfAStep;
  ready_.push({steps_ * kPartsOfAStep + random_() % longest, posted_++, &job});
}

void SimulatedPool::advance_clock(TimePoint to) noexcept {
  now_.store(to, kRelaxed);
  busy_steps_ = 0;
  collect_timers();
}

void SimulatedPool::collect_timers() noexcept {
  JobList due;
  timers_.expire(now(), due);
  for_each_job(due.take_all(), [this](Job& job) { make_ready(job); });
}

void SimulatedPool::arm(Timer& timer) noexcept {
  const bool own_thread = std::this_thread::get_id() == owner_;
  if (!own_thread) disturbed_.store(true, kRelaxed);
  const bool overdue = timer.deadline <= now();
  if (timers_.arm(timer) == TimerQueue::OnArm::kRefused) return timer.discard();
  if (overdue && own_thread) collect_timers();
}

void SimulatedPool::submit(Job& job) noexcept {
  if (std::this_thread::get_id() == owner_) return stopped_ ? job.discard() : make_ready(job);
  std::unique_lock lock(mutex_);
  if (stopped_) {
    lock.unlock();
    return job.discard();
  }
  disturbed_.store(true, kRelaxed);
  handed_in_.push(job);
  handed_in_changed_.notify_one();
}

void SimulatedPool::collect_handed_in() noexcept {
  const std::lock_guard guard(mutex_);
  for_each_job(handed_in_.take_all(), [this](Job& job) { make_ready(job); });
}

bool SimulatedPool::wait_for_outside(std::chrono::nanoseconds limit) noexcept {
  std::unique_lock lock(mutex_);
  return handed_in_changed_.wait_for(lock, limit, [this] { return !handed_in_.empty(); });
}

Poller& SimulatedPool::poller() {
  throw std::logic_error("weft: a simulation cannot replay I/O, signals or subprocesses");
}

void SimulatedPool::stop() noexcept {
  {
    const std::lock_guard guard(mutex_);
    stopped_ = true;
  }
  collect_handed_in();
  for (; !ready_.empty(); ready_.pop()) ready_.top().job->discard();
  timers_.close();
}

}  // namespace weft::detail
