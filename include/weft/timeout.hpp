#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <weft/detail/compose/own_cancel.hpp>
#include <weft/detail/sched/spin_lock.hpp>
#include <weft/propagate.hpp>
#include <weft/time.hpp>

namespace weft {

/// The deadline of a running `timeout` block. Any thread may use it while the block lasts.
class Timeout : public detail::Pinned {
 public:
  /// Empty if there is no deadline.
  [[nodiscard]] std::optional<TimePoint> when() const noexcept;

  /// Moves the deadline, or removes it.
  ///
  /// Throws: InvalidStateError if it has already expired.
  void reschedule(std::optional<TimePoint> when);

  [[nodiscard]] bool expired() const noexcept { return expired_.load(detail::kAcquire); }

  // For weft's own layers: entering and leaving the block, in its task.
  explicit Timeout(Delay delay);
  explicit Timeout(std::optional<TimePoint> when);
  ~Timeout();
  [[nodiscard]] detail::Failure leave(const detail::Failure& of_body) noexcept;

 private:
  class Expiry;

  void schedule(Expiry& expiry, TimePoint when, TimePoint now) noexcept;
  void withdraw() noexcept;

  detail::OwnCancel cancel_;
  mutable detail::SpinLock lock_;  // Between callers of `when` and `reschedule`.
  detail::Atomic<bool> expired_{false};
  bool left_ = false;
  TimePoint when_ = kNever;
  Expiry* expiry_ = nullptr;
};

namespace detail {

template <class Body>
concept TakesTimeout = !Awaitable<Body> && std::is_invocable_v<Taken<Body>&, Timeout&>;

template <class Body>
auto own_timeout_body(Body&& body) {
  if constexpr (TakesTimeout<Body>) {
    return take_callable(std::forward<Body>(body));
  } else {
    return own(std::forward<Body>(body));
  }
}

template <class Body>
decltype(auto) begin_timeout_body(Body& body, [[maybe_unused]] Timeout& deadline) {
  if constexpr (TakesTimeout<Body>) {
    return body(deadline);
  } else {
    return std::move(body);
  }
}

template <class Body>
using TimeoutBody = decltype(begin_timeout_body(std::declval<Body&>(), std::declval<Timeout&>()));

/// Awaits a block's body, and leaves the block.
template <class A>
class TimedOperation {
 public:
  using Value = ValueOf<A>;

  struct Description {
    using Operation = TimedOperation;
    std::remove_reference_t<A>* body;
    Timeout* deadline;
  };

  explicit TimedOperation(Description timed)
      : operation_(std::move(*timed.body)), deadline_(*timed.deadline) {}

  bool start(Resumer next) { return operation_.start(next); }
  Failure take_failure() noexcept { return deadline_.leave(operation_.take_failure()); }
  Value take_value() { return operation_.take_value(); }

 private:
  OperationOf<A> operation_;
  Timeout& deadline_;
};

template <class Limit, class Body>
Coro<ValueOf<TimeoutBody<Body>>> run_timeout(Limit limit, Body body) {
  using Timed = typename TimedOperation<TimeoutBody<Body>>::Description;
  Timeout deadline(limit);
  TimeoutBody<Body> awaitable = begin_timeout_body(body, deadline);
  co_return co_await LastAct<Timed>(Timed{&awaitable, &deadline});
}

}  // namespace detail

/// asyncio's `timeout` block: runs `body` in the current task, cancels it after `delay`, and waits
/// for it to end. `body` is an awaitable, or a callable that returns one and may take a `Timeout&`.
///
/// Cancellation: reaches the body. Only the block's own cancel turns into `TimeoutError`.
template <class Body>
[[nodiscard]] auto timeout(Delay delay, Body&& body) {
  return detail::run_timeout(delay, detail::own_timeout_body(std::forward<Body>(body)));
}

/// The same, with a deadline on the executor's clock.
template <class Body>
[[nodiscard]] auto timeout_at(std::optional<TimePoint> when, Body&& body) {
  return detail::run_timeout(when, detail::own_timeout_body(std::forward<Body>(body)));
}

}  // namespace weft
