#pragma once

#include <cstdint>
#include <weft/detail/sched/atomic.hpp>
#include <weft/detail/sched/job.hpp>

namespace weft::detail {

/// The jobs that other threads have handed to a pool. It is lock-free: a queue that serves its
/// users in turn, as oneTBB's does, stalls them all whenever one loses its processor.
///
/// `push` and `empty` are sequentially consistent, for rule 4 of idle.hpp.
class Inbox {
 public:
  void push(Job& job) noexcept {
    size_.fetch_add(1, kRelaxed);
    Job* newest = newest_.load(kRelaxed);
    do {
      job.next = newest;
    } while (!newest_.compare_exchange_weak(newest, &job, kSeqCst, kRelaxed));
  }

  [[nodiscard]] bool empty() const noexcept { return newest_.load(kSeqCst) == nullptr; }

  /// Gives the jobs as a chain, oldest first.
  [[nodiscard]] Job* take_all() noexcept {
    if (empty()) return nullptr;
    Job* const oldest = reversed(newest_.exchange(nullptr, kAcquire));
    std::int64_t count = 0;
    for_each_job(oldest, [&count](Job& /*job*/) { ++count; });
    size_.fetch_sub(count, kRelaxed);
    return oldest;
  }

  /// For statistics.
  [[nodiscard]] std::int64_t size() const noexcept { return size_.load(kRelaxed); }

 private:
  Atomic<Job*> newest_{nullptr};
  Atomic<std::int64_t> size_{0};
};

}  // namespace weft::detail
