#pragma once

#include <weft/detail/sync/waiter.hpp>

namespace weft {
namespace detail {

struct EventState final : Monitor {
  void dismiss_waiters(Section& section) noexcept override { waiters.dismiss_all(section); }

  /// Read without the lock, so that tasks which find it set share no written memory.
  Atomic<bool> flag{false};
  WaiterList waiters;
};

class [[nodiscard("this does nothing until it is awaited")]] EventWait {
 public:
  using Operation = SyncOperation<EventWait>;

  explicit EventWait(EventState& state) noexcept : state_(&state) {}

 private:
  friend Operation;

  static const char* operation() noexcept { return "an Event"; }
  Monitor& monitor() const noexcept { return *state_; }
  bool ready() const noexcept { return state_->flag.load(kAcquire); }

  Verdict arrive(Section& /*section*/, Waiter& waiter) noexcept {
    return ready() ? Verdict::kDone : state_->waiters.add(waiter);
  }
  static Verdict proceed(Section& /*section*/, Waiter& /*waiter*/) noexcept {
    return Verdict::kDone;
  }

  EventState* state_;
};

}  // namespace detail

/// A flag that tasks on any executors can wait for, and that any thread can set.
///
/// Destroying it fails the waiters that it has not woken with `std::logic_error`.
class Event {
 public:
  /// Waits until the flag is set. A waiter that was woken goes on even if it is cleared again.
  ///
  /// Cancellation: ends the wait at once.
  detail::EventWait wait() noexcept { return detail::EventWait(*state_); }

  /// Sets the flag and wakes every waiter, oldest first.
  void set() noexcept {
    detail::EventState& state = *state_;
    detail::Section section(state);
    state.flag.store(true, detail::kRelease);
    state.waiters.wake_all(section);
  }

  void clear() noexcept { state_->flag.store(false, detail::kRelease); }

  [[nodiscard]] bool is_set() const noexcept { return state_->flag.load(detail::kAcquire); }

 private:
  detail::MonitorOwner<detail::EventState> state_{};
};

}  // namespace weft
