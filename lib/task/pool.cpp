#include <stdexcept>
#include <thread>
#include <weft/pool.hpp>
#include <weft/processors.hpp>

#include "sched/worker_pool.hpp"
#include "task/registry.hpp"
#include "task/shutdown.hpp"

namespace weft {
namespace {

unsigned pool_size(PoolOptions options) {
  if (const detail::Scheduler* const current = detail::thread_state.scheduler;
      current != nullptr && current->simulated()) {
    throw std::logic_error("weft: a simulation cannot replay a Pool; use current_executor()");
  }
  if (options.workers > Pool::kMaxWorkers) {
    throw std::invalid_argument("weft: a pool has at most " + std::to_string(Pool::kMaxWorkers) +
                                " workers");
  }
  return options.workers != 0 ? options.workers : available_processors();
}

detail::WorkerPool& workers_of(const Executor& pool) noexcept {
  return static_cast<detail::WorkerPool&>(pool.scheduler());
}

void close_pool(const Executor& pool) noexcept {
  detail::shut_down_and_wait(pool.scheduler());
  pool.scheduler().stop();
}

}  // namespace

Pool::Pool(PoolOptions options)
    : Executor(detail::make_executor<detail::WorkerPool>(pool_size(options))) {
  try {
    workers_of(*this).start();
  } catch (...) {
    scheduler().stop();
    throw;
  }
}

Pool::~Pool() {
  if (scheduler().orphaned()) return;
  if (workers_of(*this).own_worker() == nullptr) {
    close_pool(*this);
  } else {
    std::thread(close_pool, Executor(*this)).detach();
  }
}

}  // namespace weft
