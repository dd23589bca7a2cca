#include "sched/worker_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <weft/detail/sched/observer.hpp>

#include "sched/worker.hpp"

namespace weft::detail {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local Worker* this_worker = nullptr;

}  // namespace

WorkerPool::WorkerPool(unsigned workers)
    : Scheduler(workers),
      poller_(workers > 1),
      idle_(workers, workers > 1 && prepare_heavy_fence()) {
  for (unsigned lane = 1; lane <= workers; ++lane) {
    team_.push_back(std::make_unique<Worker>(*this, idle_, lane));
  }
}

WorkerPool::~WorkerPool() = default;

void WorkerPool::start() {
  // Each worker's anchor holds the pool, until stop() lets go of it.
  for (std::size_t i = 0; i < team_.size(); ++i) retain();
  for (const auto& worker : team_) {
    threads_.emplace_back([&worker = *worker] {
      pthread_setname_np(pthread_self(), "weft-worker");
      this_worker = &worker;
      worker.work();
      this_worker = nullptr;
    });
  }
}

void WorkerPool::stop() noexcept {
  gate_.close();
  stopping_.store(true, kSeqCst);
  poller_.ring();  // Each worker rings for the next as it leaves.
  for (std::thread& thread : threads_) thread.join();
  for (const auto& worker : team_) worker->timers.close();
  for (const auto& worker : team_) worker->anchor.release();
}

Worker* WorkerPool::own_worker() const noexcept {
  return this_worker != nullptr && &this_worker->pool == this && !orphaned() ? this_worker
                                                                             : nullptr;
}

SchedulerRef WorkerPool::share() noexcept {
  Worker* const worker = own_worker();
  return worker != nullptr ? SchedulerRef::share(&worker->anchor) : Scheduler::share();
}

bool WorkerPool::should_yield() noexcept {
  observe_offer();
  Worker& worker = *this_worker;
  worker.look_around();
  return !worker.ready.empty() || !worker.forks.empty();
}

void WorkerPool::submit(Job& job) noexcept {
  if (Worker* const worker = own_worker()) {
    worker->offer(worker->ready, job);
    return;
  }
  if (orphaned()) return;
  const bool accepted = gate_.pass([&] {
    inbox_.push(job);
    if (!idle_.claim_bell_for_outsider()) return;
    // How long a processor takes to wake varies widely, so an idle pool stirs two sleepers. The
    // slower one mostly finds the ring taken, and never leaves the kernel.
    const bool stirs_two = workers() > 1 && idle_.sleepers() == workers();
    poller_.ring(stirs_two ? 2 : 1);
    // One of two is often waiting for this very processor.
    if (!stirs_two) restock_block_cache();
  });
  if (!accepted) job.discard();
}

void WorkerPool::arm(Timer& timer) noexcept {
  const TimePoint deadline = timer.deadline;  // Once armed, the timer may fire and be gone.
  const auto arm_on = [&](Worker& worker) {
    const TimerQueue::OnArm outcome = worker.timers.arm(timer);
    if (outcome == TimerQueue::OnArm::kEarliest) advance_alarm(deadline);
    return outcome != TimerQueue::OnArm::kRefused;
  };
  Worker* const worker = own_worker();
  if (!arm_on(worker != nullptr ? *worker : *team_.front())) timer.discard();
}

// A thread that arms a timer lowers its queue's next deadline and then reads the alarm. This one
// clears the alarm and then reads the deadlines. So one of the two sets the alarm for that timer.
void WorkerPool::answer_alarm(Worker& worker) noexcept {
  {
    const std::lock_guard guard(alarm_mutex_);
    alarm_.store(kNever, kSeqCst);
  }
  const TimePoint time = now();
  TimePoint earliest = kNever;
  for (const auto& owner : team_) {
    worker.run_timers(owner->timers, time);
    earliest = std::min(earliest, owner->timers.next_deadline());
  }
  advance_alarm(earliest);
}

void WorkerPool::advance_alarm(TimePoint when) noexcept {
  if (when >= alarm()) return;
  const std::lock_guard guard(alarm_mutex_);
  if (when >= alarm()) return;
  alarm_.store(when, kSeqCst);
  poller_.set_alarm(when);
}

}  // namespace weft::detail
