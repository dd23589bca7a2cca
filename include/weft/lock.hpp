#pragma once

#include <weft/detail/sync/acquire.hpp>

namespace weft {

class Condition;

namespace detail {

class LockState final : public Monitor {
 public:
  static constexpr const char* kOperation = "a Lock";

  [[nodiscard]] bool locked() const noexcept { return holder_ != kNobody; }

  void name_holder(const WaiterList& list, Blocker& blocker) const noexcept override;
  /// Outside a section.
  void note_guard_moved() noexcept { guard_moved_.store(true, kRelaxed); }

  [[nodiscard]] bool available() const noexcept { return !locked() && !waiters_.has_claims(); }

  Verdict arrive(Waiter& waiter) noexcept {
    if (!available()) return waiters_.add(waiter);
    holder_ = waiter.identity();
    return Verdict::kDone;
  }

  Verdict proceed(Section& section, Waiter& waiter) noexcept;

  Verdict release(Section& section) noexcept {
    if (!locked()) return Verdict::kNotLocked;
    holder_ = kNobody;
    guard_moved_.store(false, kRelaxed);
    if (waiters_.has_claims()) wake_heir(section);
    return Verdict::kDone;
  }

 private:
  void wake_heir(Section& section) noexcept;
  void dismiss_waiters(Section& section) noexcept override { waiters_.dismiss_all(section); }

  Identity holder_ = kNobody;
  Atomic<bool> guard_moved_{false};
  WaiterList waiters_;
};

}  // namespace detail

/// Mutual exclusion between tasks on any executors. It may be held across a `co_await`. Waiters
/// get it in the order in which they came. It is not recursive.
///
/// Destroying it fails its waiters with `std::logic_error`.
class Lock {
 public:
  using Guard = detail::Guard<detail::LockState>;

  /// Waits for the lock and takes it.
  ///
  /// Cancellation: the lock is not taken, and goes to the next waiter.
  detail::Acquire<detail::LockState> acquire() noexcept {
    return detail::Acquire<detail::LockState>(*state_);
  }

  /// `acquire`, giving a guard that releases: `auto guard = co_await lock.scoped();`.
  ///
  /// Cancellation: as for `acquire`.
  detail::Acquire<detail::LockState, Guard> scoped() noexcept {
    return detail::Acquire<detail::LockState, Guard>(*state_);
  }

  /// Any task or thread may release the lock.
  ///
  /// Throws: std::logic_error if it is not locked.
  void release() {
    detail::throw_unless_done(
        state_.with_lock([this](detail::Section& section) { return state_->release(section); }));
  }

  /// As in asyncio, false between a release and the resumption of the next holder.
  [[nodiscard]] bool locked() const noexcept {
    const detail::Section section(*state_);
    return state_->locked();
  }

 private:
  friend Condition;

  detail::MonitorOwner<detail::LockState> state_{};
};

}  // namespace weft
