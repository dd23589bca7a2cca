#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <weft/detail/sync/waiter.hpp>

namespace weft::detail {

/// The part of a queue that does not depend on its items' type.
struct QueueCounts : Monitor {
  explicit QueueCounts(std::size_t maxsize) noexcept : limit(maxsize == 0 ? SIZE_MAX : maxsize) {}

  [[nodiscard]] bool empty() const noexcept { return size == 0; }
  [[nodiscard]] bool full() const noexcept { return size >= limit; }

  Verdict task_done(Section& section) noexcept {
    if (unfinished == 0) return Verdict::kTooManyDone;
    if (--unfinished == 0) joiners.wake_all(section);
    return Verdict::kDone;
  }

  /// `dropped_all` says that the caller has taken every item out.
  void shut_down(Section& section, bool dropped_all) noexcept;

  /// For a waiter that was woken, and found that another task had been quicker.
  static Verdict wait_again(WaiterList& list, Waiter& waiter) noexcept;

  void dismiss_waiters(Section& section) noexcept override;

  const std::size_t limit;
  std::size_t size = 0;
  std::size_t unfinished = 0;
  bool is_shut_down = false;
  WaiterList getters;
  WaiterList putters;
  WaiterList joiners;
};

template <class T, class Order>
struct QueueState final : QueueCounts {
  using Item = T;
  using QueueCounts::QueueCounts;

  /// Leaves `item` alone unless it gives kDone.
  Verdict put(Section& section, T& item) {
    if (is_shut_down) return Verdict::kShutDown;
    if (full()) return Verdict::kFull;
    items.push(std::move(item));
    ++size;
    ++unfinished;
    getters.wake_one(section);
    return Verdict::kDone;
  }

  Verdict get(Section& section, std::optional<T>& item) {
    if (empty()) return is_shut_down ? Verdict::kShutDown : Verdict::kEmpty;
    items.pop(item);
    --size;
    putters.wake_one(section);
    return Verdict::kDone;
  }

  Order items;
};

}  // namespace weft::detail
