#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <weft/lock.hpp>
#include <weft/moved.hpp>
#include <weft/propagate.hpp>

namespace weft {
namespace detail {

struct ConditionState;

class [[nodiscard("this does nothing until it is awaited")]] ConditionWait {
 public:
  using Operation = SyncOperation<ConditionWait>;

  explicit ConditionWait(std::shared_ptr<ConditionState> state) noexcept
      : state_(std::move(state)) {}

 private:
  friend Operation;
  static constexpr bool kAlwaysWaits = true;

  [[nodiscard]] const char* operation() const noexcept;
  [[nodiscard]] Monitor& monitor() const noexcept;
  Verdict arrive(Section& section, Waiter& waiter) noexcept;
  Verdict proceed(Section& section, Waiter& waiter) noexcept;

  std::shared_ptr<ConditionState> state_;
  bool relocking_ = false;
  Failure held_back_;  // Until the lock has been taken again.
};

template <class Predicate>
Coro<std::decay_t<std::invoke_result_t<Predicate&>>> wait_until(ConditionWait wait,
                                                                Predicate predicate) {
  for (;;) {
    auto result = predicate();
    if (result) co_return result;
    co_await propagate(wait);
  }
}

}  // namespace detail

/// A lock, and a way to wait for a change in what it protects. As in asyncio, a wait may end
/// without a notification meant for it, so check in a loop or use `wait_for`.
///
/// Destroying it fails its waiters with `std::logic_error`.
class Condition {
 public:
  using Guard = Lock::Guard;

  /// With a lock of its own.
  Condition();
  /// With a lock that must outlive it, and that other conditions may share.
  explicit Condition(Lock& lock);
  ~Condition();

  // The lock's own operations.
  [[nodiscard]] auto acquire() noexcept { return lock_.acquire(); }
  [[nodiscard]] auto scoped() noexcept { return lock_.scoped(); }
  void release() { lock_.release(); }
  [[nodiscard]] bool locked() const noexcept { return lock_.locked(); }

  /// Releases the lock, waits for a notification, and takes the lock again.
  ///
  /// Cancellation: is raised once the lock is held again, and notifies the next waiter.
  /// Throws: std::logic_error if the lock is not held.
  detail::ConditionWait wait() noexcept { return detail::ConditionWait(state_); }

  /// Waits until `predicate()`, which is called with the lock held, is true. Gives its result.
  ///
  /// Cancellation: as for `wait`.
  template <class Predicate>
  [[nodiscard]] auto wait_for(Predicate&& predicate) {
    return detail::wait_until(wait(), detail::take_callable(std::forward<Predicate>(predicate)));
  }

  /// Wakes the `count` oldest waiters, or as many as there are.
  ///
  /// Throws: std::logic_error if the lock is not held.
  void notify(std::size_t count = 1);
  void notify_all() { notify(SIZE_MAX); }

 private:
  std::optional<Lock> own_lock_;
  Lock& lock_;
  std::shared_ptr<detail::ConditionState> state_;
};

}  // namespace weft
