#pragma once

#include <weft/detail/sched/ring.hpp>

namespace weft::detail {

/// A Chase-Lev deque: its owner takes the newest job, and thieves the oldest.
///
/// The owner moves `tail_` and then reads `head_`; a thief reads them in the other order. The
/// owner's steps are sequentially consistent, and a thief has such a fence between its own. So at
/// least one sees the other, and a contest for the last job is settled on `head_`.
class ForkDeque : public Ring {
 public:
  using Ring::Ring;

  /// Owner only. Takes back the newest job, unless a thief has it or there is none.
  [[nodiscard]] bool reclaim() noexcept {
    const Position newest = tail_.load(kRelaxed) - 1;
    tail_.exchange(newest, kSeqCst);
    Position head = head_.load(kSeqCst);
    if (distance(head, newest) > 0) [[likely]] {
      return true;
    }
    const bool won = head == newest && head_.compare_exchange_strong(head, newest + 1, kRelaxed);
    tail_.store(newest + 1, kRelaxed);
    return won;
  }

  /// Owner only.
  [[nodiscard]] Job* pop() noexcept {
    Job* const newest = owner_reads(tail() - 1);
    return reclaim() ? newest : nullptr;
  }

  /// Null if the deque is empty or another thread was faster.
  [[nodiscard]] Job* steal() noexcept {
    Position head = head_.load(kRelaxed);
    fence(kSeqCst);
    if (distance(head, tail_.load(kAcquire)) <= 0) return nullptr;
    Job* const oldest = thief_reads(head);
    return head_.compare_exchange_strong(head, head + 1, kSeqCst) ? oldest : nullptr;
  }
};

}  // namespace weft::detail
