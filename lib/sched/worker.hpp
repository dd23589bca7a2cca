#pragma once

#include <cstdint>
#include <weft/detail/sched/scheduler.hpp>

#include "sched/poller.hpp"
#include "sched/thief.hpp"
#include "sched/timer_queue.hpp"

namespace weft::detail {

class WorkerPool;

/// A statistic that one thread counts and any may read.
class Tally {
 public:
  void add(std::uint64_t count = 1) noexcept { value_.store(get() + count, kRelaxed); }
  [[nodiscard]] std::uint64_t get() const noexcept { return value_.load(kRelaxed); }

 private:
  Atomic<std::uint64_t> value_{0};
};

/// One thread of a pool: runs jobs, does the chores between them, and waits when there are none.
class Worker final : public WorkerQueues {
 public:
  Worker(WorkerPool& owner, Idle& idle, unsigned number);

  /// The thread's life, until the pool stops.
  void work() noexcept;

  void run_timers(TimerQueue& queue, TimePoint now) noexcept;

  WorkerPool& pool;
  alignas(kCacheLine) TimerQueue timers;
  alignas(kCacheLine) Anchor anchor;

  /// Set by a thief that found this worker's jobs too small to be worth moving, if it is zero.
  alignas(kCacheLine) Atomic<TimePoint> spared_until{TimePoint()};

  /// The region that all of `parts` belong to, if there is one. A helper holds the lock from
  /// reading it until it has stolen.
  alignas(kCacheLine) SpinLock region_lock;
  const ParallelRegion* region_of_parts = nullptr;

  struct {
    Tally steals;
    Tally failed_steals;
    Tally sleeps;
    Tally wake_ups;  // Of others, by this worker.
  } tallies;

 private:
  friend WorkerQueues;
  friend Idle;

  void do_chores() noexcept;
  void run_forks() noexcept;
  void refill_budget(TimePoint now) noexcept;
  void handle(const Poller::Events& events) noexcept;
  [[nodiscard]] Job* take_own_or_handed_in() noexcept;
  [[nodiscard]] Job* wait_for_more_from_outside() noexcept;
  [[nodiscard]] Job* take_fresh_io() noexcept;

  // What Idle::wait_for_work asks of its host.
  [[nodiscard]] Job* search() noexcept;
  [[nodiscard]] bool stopping() const noexcept;
  [[nodiscard]] bool quiet() const noexcept;
  [[nodiscard]] bool work_anywhere() const noexcept;
  [[nodiscard]] bool work_handed_in() const noexcept;
  [[nodiscard]] bool work_left_here() const noexcept { return !ready.empty(); }
  [[nodiscard]] bool nap() noexcept;
  [[nodiscard]] bool sleep() noexcept;
  void ring() noexcept;

  Thief thief_;

  std::int32_t allowance_ = 1;  // What the budget is refilled to.
  TimePoint last_chores_;
  TimePoint last_poll_;

  // The oldest ready job, and since when it has been known to wait.
  Position noted_head_ = 0;
  TimePoint noted_at_ = kNever;
  bool preempted_ = false;

  bool fed_from_outside_ = false;
  unsigned naps_ = 0;        // Since this worker last had a job.
  unsigned quiet_naps_ = 0;  // Since it last saw another one's queues move.
  unsigned io_streak_ = 0;   // How often in a row it ran out of jobs and found I/O waiting.
  Poller::Events events_;    // From the last wait, handled by the next search.
};

}  // namespace weft::detail
