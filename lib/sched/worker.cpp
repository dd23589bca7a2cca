// A worker while it has work. idle_worker.cpp has the rest.

#include "sched/worker.hpp"

#include <algorithm>
#include <weft/detail/sched/observer.hpp>

#include "sched/depot.hpp"
#include "sched/worker_pool.hpp"

namespace weft::detail {
namespace {

using namespace std::chrono_literals;

/// The budget adapts so that chores come about this often, without a clock reading per step.
constexpr auto kChoreInterval = 50us;
constexpr std::int32_t kLargestAllowance = 256;

constexpr auto kPollInterval = 100us;

/// A timer this late belongs to a worker that is stuck in one job.
constexpr auto kNeglect = 500us;

/// How long a tree of gathers keeps a ready job waiting. Shelving takes time for each fork, so a
/// very deep tree gets longer.
constexpr auto kSlice = 250us;
constexpr auto kSlicePerFork = 100ns;

/// Forks that wait their turn as one job, so that their tree goes on depth first.
struct Shelf : Job, Cached {
  explicit Shelf(Job* oldest_first) noexcept : Job(&restore), forks(oldest_first) {}

  static void restore(Job& job, Fate /*always runs*/) noexcept {
    const std::unique_ptr<Shelf> shelf(static_cast<Shelf*>(&job));
    WorkerQueues& worker = *thread_state.worker;
    worker.offer_all(worker.forks, shelf->forks);
  }

  Job* forks;
};

}  // namespace

Worker::Worker(WorkerPool& owner, Idle& idle, unsigned number)
    : WorkerQueues(idle, number), pool(owner), anchor(owner), thief_(*this, owner.workers()) {}

void Worker::work() noexcept {
  const SchedulerScope scope(pool, this, nullptr);
  for (;;) {
    Job* job = ready.pop();
    if (job == nullptr) [[unlikely]] {
      if (pool.workers() > 1 && pool.poller().has_client()) job = take_fresh_io();
      if (job == nullptr) job = idle_.wait_for_work(*this);
      if (job == nullptr) break;
      naps_ = quiet_naps_ = 0;
    }
    job->run();
    if (!forks.empty()) [[unlikely]] {
      run_forks();
    }
    if (--thread_state.budget < 0) [[unlikely]] {
      do_chores();
    }
  }
  pool.poller().ring();
}

void Worker::run_forks() noexcept {
  while (!preempted_) {
    Job* const fork = forks.pop();
    if (fork == nullptr) return;
    fork->run();
    if (--thread_state.budget < 0 && slice_is_over()) break;
  }
  preempted_ = false;
  shelve_forks(forks.head());
}

void WorkerQueues::offer_all(Ring& queue, Job* chain) noexcept {
  for_each_job(chain, [&](Job& job) { offer(queue, job); });
}

void WorkerQueues::shelve_forks(Position from) noexcept {
  Job* chain = nullptr;
  while (distance(from, forks.tail()) > 0) {
    Job* const fork = forks.pop();
    if (fork == nullptr) break;
    fork->next = std::exchange(chain, fork);
  }
  if (chain != nullptr) offer(ready, *new (Essential{}) Shelf(chain));
}

void WorkerQueues::look_around() noexcept { static_cast<Worker&>(*this).do_chores(); }

bool WorkerQueues::slice_is_over() noexcept {
  observe_offer();
  auto& self = static_cast<Worker&>(*this);
  self.do_chores();
  if (ready.empty()) return false;
  if (ready.head() != self.noted_head_ || self.noted_at_ == kNever) {
    self.noted_head_ = ready.head();
    self.noted_at_ = self.last_chores_;
  }
  self.preempted_ = self.last_chores_ - self.noted_at_ > kSlice + forks.size() * kSlicePerFork;
  return self.preempted_;
}

void WorkerQueues::call_for_help() noexcept {
  if (idle_.claim_bell()) static_cast<Worker&>(*this).ring();
}

void Worker::do_chores() noexcept {
  const TimePoint now = pool.now();
  refill_budget(now);
  tend_depot();
  run_timers(timers, now);
  if (pool.alarm() < now - kNeglect) pool.answer_alarm(*this);
  offer_all(ready, pool.inbox().take_all());
  if (pool.poller().has_client() && now - last_poll_ > kPollInterval &&
      (idle_.sleepers() == 0 || pool.poller().muted())) {
    last_poll_ = now;
    Poller::Events events;
    pool.poller().poll(events);
    if (events.io_count == 0 && pool.poller().muted()) pool.poller().poll_io(events);
    if (events.bell && (idle_.pass_on_bell() || pool.stopping())) ring();
    handle(events);
  }
}

void Worker::refill_budget(TimePoint now) noexcept {
  const auto elapsed = now - std::exchange(last_chores_, now);
  if (elapsed < kChoreInterval / 2) {
    allowance_ = std::min(2 * allowance_ + 1, kLargestAllowance);
  } else if (elapsed > kChoreInterval * 2) {
    allowance_ = std::max(1, static_cast<std::int32_t>(allowance_ * kChoreInterval / elapsed));
  }
  thread_state.budget = allowance_ - 1;
}

void Worker::run_timers(TimerQueue& queue, TimePoint now) noexcept {
  if (queue.next_deadline() > now) return;
  JobList due;
  queue.expire(now, due);
  for_each_job(due.take_all(), [this](Job& job) {
    static_cast<Timer&>(job).brief() ? job.run() : offer(ready, job);
  });
}

void Worker::handle(const Poller::Events& events) noexcept {
  if (events.alarm) pool.answer_alarm(*this);
  pool.poller().dispatch(events);
}

}  // namespace weft::detail
