#pragma once

#include <concepts>
#include <coroutine>
#include <source_location>
#include <type_traits>
#include <utility>
#include <weft/detail/task/wait.hpp>
#include <weft/outcome.hpp>

namespace weft::detail {

// An awaitable is a movable description of something to do. `co_await` turns it into the type
// that it names `Operation`, which stays in the coroutine's frame and has:
//
//     using Value = ...;
//     explicit Operation(Awaitable&&);
//     bool start(Resumer next);  // Called once. True if it suspended, and will go on at `next`.
//     Failure take_failure();    // Called once, when it has ended.
//     Value take_value();        // Called once, if there was no failure.
//
// Failures are passed as values, so that only a user's plain `co_await` throws.

template <class A>
concept Native = requires { typename std::remove_cvref_t<A>::Operation::Value; };

template <class A>
concept Foreign = !Native<A> && (requires(A&& a) { a.await_resume(); } ||
                                 requires(A&& a) { std::forward<A>(a).operator co_await(); } ||
                                 requires(A&& a) { operator co_await(std::forward<A>(a)); });

template <class A>
concept Awaitable = Native<A> || Foreign<A>;

template <class A>
class ForeignOperation;

template <class A>
struct OperationFor {
  static_assert(Foreign<A>, "weft: this is not something that can be awaited");
  using Type = ForeignOperation<A>;
};

template <Native A>
struct OperationFor<A> {
  using Type = typename std::remove_cvref_t<A>::Operation;
};

template <class A>
using OperationOf = typename OperationFor<A>::Type;

/// What `co_await` gives for an `A`.
template <class A>
using ValueOf = typename OperationOf<A>::Value;

template <class Operation>
class Awaiter {
 public:
  template <class A>
  [[gnu::always_inline]] Awaiter(std::in_place_t, A&& awaitable)
      : operation_(std::forward<A>(awaitable)) {}
  [[gnu::always_inline]] ~Awaiter() = default;

  bool await_ready() const noexcept { return false; }

  template <class Promise>
  [[gnu::always_inline]] bool await_suspend(std::coroutine_handle<Promise> handle) noexcept(
      noexcept(operation_.start(nullptr))) {
    return operation_.start(Resumer(handle.promise()));
  }

  [[gnu::always_inline]] typename Operation::Value await_resume() {
    operation_.take_failure().throw_if_any();
    return operation_.take_value();
  }

 private:
  Operation operation_;
};

/// The part of a promise type that does not depend on the result.
class AwaitingFrame : public Frame {
 public:
  std::suspend_always initial_suspend() const noexcept { return {}; }
  std::suspend_never final_suspend() const noexcept { return {}; }
  [[gnu::always_inline]] void unhandled_exception() noexcept { slot->failure.become_current(); }

  template <class A>
  Awaiter<OperationOf<A>> await_transform(
      A&& awaitable, std::source_location location = std::source_location::current()) {
    std::construct_at(&where, location);
    return {std::in_place, std::forward<A>(awaitable)};
  }
};

template <class T>
class OutcomeOperation {
 public:
  using Value = T;

  explicit OutcomeOperation(Outcome<T> outcome) : outcome_(std::move(outcome)) {}
  bool start(Resumer /*next*/) noexcept { return false; }
  Failure take_failure() noexcept { return outcome_.failure(); }
  T take_value() { return std::move(outcome_).value(); }

 private:
  Outcome<T> outcome_;
};

}  // namespace weft::detail
