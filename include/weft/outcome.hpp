#pragma once

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <weft/detail/task/failure.hpp>
#include <weft/errors.hpp>

namespace weft {

/// Stands for a `void` result where a value is needed, as in the tuple that `gather` gives.
using Void = std::monostate;

template <class T>
using ValueOrVoid = std::conditional_t<std::is_void_v<T>, Void, T>;

namespace detail {
template <class T>
class OutcomeOperation;
}

/// How something ended: with a value, an exception or a cancellation.
///
/// It can be awaited, and is always ready: `co_await propagate(std::move(outcome))` gives the
/// value or ends the coroutine with the failure.
template <class T = void>
class [[nodiscard]] Outcome {
 public:
  using value_type = T;
  using Operation = detail::OutcomeOperation<T>;

  /// A success with a default-constructed value.
  Outcome() : value_(std::in_place) {}
  Outcome(ValueOrVoid<T> value) : value_(std::move(value)) {}
  explicit Outcome(detail::Failure failure) noexcept : failure_(std::move(failure)) {}

  /// A failure; a cancellation if `exception` is a `CancelledError`.
  static Outcome from_exception(std::exception_ptr exception) {
    if (!exception) throw std::invalid_argument("weft: the exception is null");
    return Outcome(detail::Failure(std::move(exception)));
  }

  [[nodiscard]] bool ok() const noexcept { return !failure_; }
  [[nodiscard]] bool cancelled() const noexcept { return failure_.is_cancellation(); }

  /// Null if `ok()`, and a `CancelledError` if `cancelled()`.
  [[nodiscard]] std::exception_ptr exception() const noexcept { return failure_.exception(); }

  /// The same end without the value, to pass a failure on from a coroutine of another type.
  Outcome<void> status() const noexcept { return ok() ? Outcome<void>() : Outcome<void>(failure_); }

  /// Throws: the exception, or `CancelledError`.
  std::add_lvalue_reference_t<T> value() & { return checked<decltype(value())>(*this); }
  std::add_lvalue_reference_t<const T> value() const& { return checked<decltype(value())>(*this); }
  T value() && { return checked<std::add_rvalue_reference_t<T>>(*this); }

  /// For weft's own layers.
  [[nodiscard]] const detail::Failure& failure() const noexcept { return failure_; }

 private:
  template <class Result, class Self>
  static Result checked(Self& self) {
    self.failure_.throw_if_any();
    return static_cast<Result>(*self.value_);  // NOLINT(bugprone-unchecked-optional-access)
  }

  detail::Failure failure_;
  std::optional<ValueOrVoid<T>> value_;
};

}  // namespace weft
