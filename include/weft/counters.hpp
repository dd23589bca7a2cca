#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>
#include <weft/pool.hpp>

namespace weft {

/// What a worker has done since its pool was made, and what it has before it.
struct WorkerCounters {
  /// Times that it took work from another worker, however many jobs that was.
  std::uint64_t steals = 0;
  /// Times that it tried, and another thread was faster.
  std::uint64_t failed_steals = 0;
  /// Times that it went to sleep until woken.
  std::uint64_t sleeps = 0;
  /// Times that it woke another worker.
  std::uint64_t wake_ups = 0;
  /// Jobs in its queues now.
  std::size_t queue_depth = 0;
};

struct PoolCounters {
  std::vector<WorkerCounters> workers;
  /// The sums. Its `queue_depth` includes jobs from other threads that no worker has taken yet.
  WorkerCounters total;
};

/// Any thread, at any time; it stops nobody, so the numbers are from slightly different moments.
///
/// Throws: std::invalid_argument if `pool` is a loop or a simulation, which have no workers.
[[nodiscard]] PoolCounters counters(const Executor& pool = current_executor());

}  // namespace weft
