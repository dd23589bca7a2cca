#pragma once

#include <algorithm>
#include <span>
#include <weft/detail/sched/ring.hpp>

namespace weft::detail {

/// A worker's first-in first-out queue. Its owner and thieves both take from the head.
class ReadyQueue : public Ring {
 public:
  using Ring::Ring;

  /// Owner only.
  [[nodiscard]] Job* pop() noexcept {
    const Position tail = tail_.load(kRelaxed);
    for (Position head = head_.load(kRelaxed); head != tail;) {
      Job* const oldest = owner_reads(head);
      if (head_.compare_exchange_weak(head, head + 1, kRelaxed)) [[likely]] {
        return oldest;
      }
    }
    return nullptr;
  }

  /// What a thief does if the head moves while it copies, as it nearly always does under an owner
  /// with short jobs.
  enum class IfOvertaken : bool { kGiveUp, kTakeTheRest };

  /// Moves the older half of the jobs into `loot`, as far as they fit, and gives those that it won.
  [[nodiscard]] std::span<Job*> steal_half(std::span<Job*> loot, IfOvertaken overtaken) noexcept {
    Position head = head_.load(kRelaxed);
    const std::int64_t size = distance(head, tail_.load(kAcquire));
    if (size <= 0) return {};
    loot = loot.first(std::min(loot.size(), static_cast<std::size_t>(size + 1) / 2));
    for (std::size_t i = 0; i < loot.size(); ++i) loot[i] = thief_reads(head + i);
    const Position end = head + loot.size();
    // Release: pairs with the acquire in make_room().
    while (!head_.compare_exchange_strong(head, end, kRelease, kRelaxed)) {
      if (overtaken == IfOvertaken::kGiveUp || distance(head, end) <= 0) return {};
    }
    return loot.last(end - head);
  }
};

}  // namespace weft::detail
