#pragma once

#include <cstddef>
#include <weft/detail/sync/monitor.hpp>
#include <weft/detail/sync/verdict.hpp>

namespace weft::detail {

/// The tasks that wait for one thing, oldest first. The nodes live in their coroutines' frames.
///
/// A woken waiter leaves the list at once, and is counted until its task resumes. A cancelled one
/// stays until its task resumes or a wake passes over it, since in asyncio it holds up a lock's
/// other waiters for that long.
class WaiterList : public Pinned {
 public:
  /// Both give kWaiting.
  Verdict add(Waiter& waiter) noexcept { return insert_after(last_, waiter); }
  /// For a waiter that was woken in vain: puts it ahead of all but the others that were.
  Verdict add_overtaken(Waiter& waiter) noexcept;

  /// Wakes the oldest waiter that has not been cancelled. False if there is none.
  bool wake_one(Section& section) noexcept {
    if (waiting_ == 0) return false;
    wake_oldest(section);
    return true;
  }

  void wake_all(Section& section) noexcept {
    while (wake_one(section)) {
    }
  }

  /// Wakes every waiter to fail with kDestroyed.
  void dismiss_all(Section& section) noexcept;

  /// Whether a waiter has been woken and has not resumed.
  [[nodiscard]] bool has_woken() const noexcept { return woken_ != 0; }
  /// Whether a newcomer would pass a waiter that has not been cancelled.
  [[nodiscard]] bool has_claims() const noexcept { return (waiting_ | woken_) != 0; }
  [[nodiscard]] bool oldest_is_cancelled() const noexcept;

 private:
  friend Waiter;

  Verdict insert_after(Waiter* older, Waiter& waiter) noexcept;
  void unlink(Waiter& waiter) noexcept;
  Waiter& wake_oldest(Section& section) noexcept;

  /// For a waiter whose task has resumed.
  void remove(Waiter& waiter) noexcept;

  std::size_t waiting_ = 0;
  std::size_t woken_ = 0;
  Waiter* first_ = nullptr;
  Waiter* last_ = nullptr;
  Waiter* last_overtaken_ = nullptr;
};

}  // namespace weft::detail
