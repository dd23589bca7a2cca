#include <algorithm>
#include <stdexcept>
#include <weft/counters.hpp>

#include "sched/worker.hpp"
#include "sched/worker_pool.hpp"

namespace weft {
namespace {

/// The two ends of a queue are read at different moments, so the difference can be negative.
std::size_t as_depth(std::int64_t size) noexcept {
  return static_cast<std::size_t>(std::max<std::int64_t>(size, 0));
}

WorkerCounters read_counters(const detail::Worker& worker) noexcept {
  return {
      .steals = worker.tallies.steals.get(),
      .failed_steals = worker.tallies.failed_steals.get(),
      .sleeps = worker.tallies.sleeps.get(),
      .wake_ups = worker.tallies.wake_ups.get(),
      .queue_depth = as_depth(worker.ready.size()) + as_depth(worker.forks.size()) +
                     as_depth(worker.parts.size()),
  };
}

}  // namespace

PoolCounters counters(const Executor& pool) {
  detail::Scheduler& scheduler = pool.scheduler();
  if (scheduler.serial() || scheduler.simulated()) {
    throw std::invalid_argument("weft: only a Pool has counters");
  }
  auto& workers = static_cast<detail::WorkerPool&>(scheduler);
  PoolCounters all;
  all.total.queue_depth = as_depth(workers.inbox().size());
  for (const auto& worker : workers.team()) {
    const WorkerCounters& one = all.workers.emplace_back(read_counters(*worker));
    all.total.steals += one.steals;
    all.total.failed_steals += one.failed_steals;
    all.total.sleeps += one.sleeps;
    all.total.wake_ups += one.wake_ups;
    all.total.queue_depth += one.queue_depth;
  }
  return all;
}

}  // namespace weft
