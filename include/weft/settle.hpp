#pragma once

#include <type_traits>
#include <utility>
#include <weft/detail/task/own.hpp>
#include <weft/outcome.hpp>

namespace weft {
namespace detail {

template <class A>
class SettleOperation {
  using Inner = ValueOf<A>;

 public:
  using Value = Outcome<Inner>;

  explicit SettleOperation(Wrapped<SettleOperation, A>&& wrapped)
      : operation_(std::forward<A>(wrapped.awaitable)) {}

  bool start(Resumer next) noexcept {
    try {
      return operation_.start(next);
    } catch (...) {
      refusal_ = Failure::current();
      return false;
    }
  }

  Failure take_failure() noexcept { return {}; }

  Value take_value() noexcept {
    if (refusal_) return Value(std::move(refusal_));
    if (Failure failure = operation_.take_failure()) return Value(std::move(failure));
    try {
      if constexpr (std::is_void_v<Inner>) {
        operation_.take_value();
        return Value();
      } else {
        return Value(operation_.take_value());
      }
    } catch (...) {
      return Value(Failure::current());
    }
  }

 private:
  OperationOf<A> operation_;
  Failure refusal_;
};

}  // namespace detail

/// Awaits without throwing, and gives an `Outcome`. C++ forbids `co_await` inside `catch`, so this
/// is how asynchronous clean-up is written.
///
/// Cancellation: reaches the awaitable, and is consumed. Pass the outcome on with `propagate`.
template <class A>
[[nodiscard]] auto settle(A&& awaitable) {
  return detail::wrap<detail::SettleOperation>(std::forward<A>(awaitable));
}

}  // namespace weft
