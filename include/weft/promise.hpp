#pragma once

#include <exception>
#include <type_traits>
#include <utility>
#include <weft/future.hpp>

namespace weft {
namespace detail {

void break_promise(FutureState& state) noexcept;

}  // namespace detail

/// The writing side of a future. Any thread may set it. Dropping it unset fails the future with
/// `BrokenPromise`.
template <class T = void>
class Promise {
  using State = detail::FutureState;

 public:
  Promise() : future_(detail::Ref<State>::adopt(new detail::PlainState<T, State>)) {}

  Promise(Promise&&) noexcept = default;
  Promise& operator=(Promise other) noexcept {
    std::swap(future_, other.future_);
    return *this;
  }
  ~Promise() {
    if (future_ && !future_.state().published()) detail::break_promise(future_.state());
  }

  [[nodiscard]] Future<T> get_future() const { return future_; }

  /// False, leaving `value` alone, if the future is already done: a cancel can always win the race.
  /// If making the result throws, the future ends with that exception.
  template <class U = T>
    requires std::is_convertible_v<U, T>
  bool set_result(U&& value) const {
    return finish(std::forward<U>(value));
  }

  bool set_result() const
    requires std::is_void_v<T>
  {
    return finish();
  }

  /// False if the future is already done.
  ///
  /// Throws: std::invalid_argument if `exception` is null.
  bool set_exception(const std::exception_ptr& exception) const {
    if (!exception) throw std::invalid_argument("weft: the exception is null");
    return future_.state().fail(State::Claim::kFinished, detail::Failure(exception));
  }

  template <class Error>
    requires(!std::is_convertible_v<Error, std::exception_ptr>)
  bool set_exception(const Error& error) const {
    return set_exception(std::make_exception_ptr(error));
  }

 private:
  template <class... Value>
  bool finish(Value&&... value) const {
    State& state = future_.state();
    if (!state.claim(State::Claim::kFinished)) return false;
    auto& slot = static_cast<detail::Slot<T>&>(state.slot());
    try {
      slot.emplace(std::forward<Value>(value)...);
    } catch (...) {
      slot.failure = detail::Failure::current();
    }
    state.publish();
    return true;
  }

  Future<T> future_;
};

}  // namespace weft
