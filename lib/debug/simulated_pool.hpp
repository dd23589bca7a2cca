#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <queue>
#include <random>
#include <thread>
#include <vector>
#include <weft/detail/sched/scheduler.hpp>

#include "sched/timer_queue.hpp"

namespace weft::detail {

/// Stands in for a pool on one thread. It promises no order, and takes one from a seed.
///
/// Picking evenly among the ready jobs would almost never keep one waiting for long, which many
/// bugs need. So each job draws a delay, in steps, whose order of magnitude is itself drawn; and
/// each seed has its own longest delay and its own readiness to yield.
///
/// The clock jumps to the next timer when nothing is ready. It also creeps while jobs keep coming,
/// so that a task that polls for a timer's effect, or computes under a timeout, gets to its end.
class SimulatedPool final : public Scheduler {
 public:
  explicit SimulatedPool(std::uint64_t seed);

  // For the thread that made it, in a SchedulerScope.

  /// Runs one job, after a jump to the next timer if need be. False if there is none.
  [[nodiscard]] bool step() noexcept;
  [[nodiscard]] bool has_ready_job() const noexcept { return !ready_.empty(); }
  [[nodiscard]] std::uint64_t steps() const noexcept { return steps_; }

  /// Whether another thread has given it work, at a moment that no seed decides.
  [[nodiscard]] bool disturbed() const noexcept { return disturbed_.load(kRelaxed); }

  /// Whether a task waits for something that is not weft's.
  [[nodiscard]] bool waits_for_outside() const noexcept { return holds_.load(kRelaxed) != 0; }

  /// False if no other thread hands in a job within `limit`.
  [[nodiscard]] bool wait_for_outside(std::chrono::nanoseconds limit) noexcept;

  void arm(Timer& timer) noexcept override;
  [[nodiscard]] TimePoint now() const noexcept override { return now_.load(kRelaxed); }
  [[nodiscard]] Poller& poller() override;
  [[nodiscard]] bool should_yield() noexcept override;
  void hold_clock(int change) noexcept override { holds_.fetch_add(change, kRelaxed); }
  [[nodiscard]] bool simulated() const noexcept override { return true; }
  void stop() noexcept override;

 private:
  struct Entry {
    bool operator<(const Entry& other) const noexcept {
      return std::pair(due, order) > std::pair(other.due, other.order);
    }

    std::uint64_t due;
    std::uint64_t order;
    Job* job;
  };

  void submit(Job& job) noexcept override;
  void make_ready(Job& job) noexcept;
  void collect_handed_in() noexcept;
  void collect_timers() noexcept;
  void advance_clock(TimePoint to) noexcept;

  const std::thread::id owner_ = std::this_thread::get_id();
  std::mt19937_64 random_;  // The standard fixes its output, but not that of its distributions.
  const std::uint64_t delay_magnitudes_;
  const std::uint64_t awaits_per_yield_;
  /// The number of the one job whose delay is likely to exceed all others.
  std::uint64_t straggler_;

  std::priority_queue<Entry> ready_;
  std::uint64_t posted_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t busy_steps_ = 0;  // Since the clock last moved.

  TimerQueue timers_;
  Atomic<TimePoint> now_{};
  Atomic<int> holds_{0};
  Atomic<bool> disturbed_{false};

  std::mutex mutex_;  // For what follows. The owner reads `stopped_` without it.
  std::condition_variable handed_in_changed_;
  JobList handed_in_;
  bool stopped_ = false;
};

}  // namespace weft::detail
