#pragma once

#include <cstddef>
#include <limits>
#include <weft/detail/sync/acquire.hpp>

namespace weft {
namespace detail {

/// A permit is set aside for a waiter when it is woken, and comes back if it is then cancelled.
class SemaphoreState final : public Monitor {
 public:
  static constexpr const char* kOperation = "a Semaphore";

  SemaphoreState(std::ptrdiff_t permits, std::ptrdiff_t bound);

  [[nodiscard]] bool available() const noexcept { return permits_ > 0 && !waiters_.has_claims(); }

  Verdict arrive(Waiter& waiter) noexcept {
    if (!available()) return waiters_.add(waiter);
    --permits_;
    return Verdict::kDone;
  }

  Verdict proceed(Section& section, Waiter& waiter) noexcept;

  Verdict release(Section& section) noexcept {
    if (permits_ >= bound_) return Verdict::kTooManyReleases;
    if (!waiters_.wake_one(section)) ++permits_;
    return Verdict::kDone;
  }

 private:
  void dismiss_waiters(Section& section) noexcept override { waiters_.dismiss_all(section); }

  std::ptrdiff_t permits_;
  std::ptrdiff_t bound_;
  WaiterList waiters_;
};

}  // namespace detail

/// A count of permits, shared by tasks on any executors. Waiters get one in the order in which
/// they came.
///
/// Destroying it fails its waiters with `std::logic_error`.
class Semaphore {
 public:
  using Guard = detail::Guard<detail::SemaphoreState>;

  /// Throws: std::invalid_argument if `permits` is negative.
  explicit Semaphore(std::ptrdiff_t permits = 1)
      : Semaphore(permits, std::numeric_limits<std::ptrdiff_t>::max()) {}

  /// Waits for a permit and takes it.
  ///
  /// Cancellation: no permit is taken; one that was on its way goes to the next waiter.
  detail::Acquire<detail::SemaphoreState> acquire() noexcept {
    return detail::Acquire<detail::SemaphoreState>(*state_);
  }

  /// `acquire`, giving a guard that releases: `auto guard = co_await semaphore.scoped();`.
  ///
  /// Cancellation: as for `acquire`.
  detail::Acquire<detail::SemaphoreState, Guard> scoped() noexcept {
    return detail::Acquire<detail::SemaphoreState, Guard>(*state_);
  }

  /// Adds a permit, from any task or thread.
  void release() {
    detail::throw_unless_done(
        state_.with_lock([this](detail::Section& section) { return state_->release(section); }));
  }

  /// Whether `acquire` would wait.
  [[nodiscard]] bool locked() const noexcept {
    const detail::Section section(*state_);
    return !state_->available();
  }

 protected:
  Semaphore(std::ptrdiff_t permits, std::ptrdiff_t bound) : state_(permits, bound) {}

 private:
  detail::MonitorOwner<detail::SemaphoreState> state_;
};

/// A semaphore whose `release` throws `std::logic_error` rather than exceed the first count.
class BoundedSemaphore : public Semaphore {
 public:
  explicit BoundedSemaphore(std::ptrdiff_t permits = 1) : Semaphore(permits, permits) {}
};

}  // namespace weft
