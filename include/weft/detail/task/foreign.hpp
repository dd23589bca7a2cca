#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>
#include <weft/detail/task/completion.hpp>
#include <weft/detail/task/operation.hpp>

namespace weft::detail {

template <class A>
decltype(auto) awaiter_of(A&& awaitable) {
  if constexpr (requires { std::forward<A>(awaitable).operator co_await(); }) {
    return std::forward<A>(awaitable).operator co_await();
  } else if constexpr (requires { operator co_await(std::forward<A>(awaitable)); }) {
    return operator co_await(std::forward<A>(awaitable));
  } else {
    return std::forward<A>(awaitable);
  }
}

/// A coroutine for another library to resume on any thread, in place of the task's own.
struct Stand {
  struct promise_type : Cached {
    template <class... Rest>
    explicit promise_type(Completion& when_done, Rest&... /*unused*/) noexcept
        : completion(when_done) {}

    Stand get_return_object() const noexcept { return {}; }
    std::suspend_never initial_suspend() const noexcept { return {}; }
    void return_void() const noexcept {}
    void unhandled_exception() const noexcept { std::terminate(); }

    auto final_suspend() const noexcept {
      struct Leave : std::suspend_always {
        void await_suspend(std::coroutine_handle<promise_type> handle) const noexcept {
          Completion& done = handle.promise().completion;
          handle.destroy();
          done.complete();
        }
      };
      return Leave{};
    }

    Completion& completion;
  };
};

/// Passes the three calls on to an awaiter that stays where it is; g++ 12 would copy it.
template <class Original>
struct AwaiterView {
  bool await_ready() { return original.await_ready(); }
  template <class Handle>
  auto await_suspend(Handle handle) {
    return original.await_suspend(handle);
  }
  decltype(auto) await_resume() { return original.await_resume(); }

  Original& original;
};

/// Awaits another library's awaitable, and brings the task back to its own executor.
template <class A>
class ForeignOperation final : public Completion {
  using Original = std::remove_reference_t<decltype(awaiter_of(std::declval<A>()))>;

 public:
  using Value = std::remove_cvref_t<decltype(std::declval<Original&>().await_resume())>;

  /// The awaitable is a temporary of the `co_await` expression, or outlives it.
  explicit ForeignOperation(A&& awaitable) noexcept : awaitable_(std::addressof(awaitable)) {}

  bool start(Resumer next) {
    stand_in(*this, awaitable_, result_);
    if (completed()) return should_cooperate() && suspend(next);
    hold_.emplace();
    return suspend(next);
  }

  Failure take_failure() noexcept {
    hold_.reset();  // This object lasts to the end of the expression, which may await more.
    return std::move(failure ? failure : result_.failure);
  }
  Value take_value() { return result_.take(); }

 private:
  static Stand stand_in(Completion& /*for the promise*/, std::remove_reference_t<A>* awaitable,
                        Slot<Value>& result) {
    try {
      auto&& original = awaiter_of(static_cast<A&&>(*awaitable));
      if constexpr (std::is_void_v<Value>) {
        co_await AwaiterView<Original>{original};
      } else {
        result.emplace(co_await AwaiterView<Original>{original});
      }
    } catch (...) {
      result.failure = Failure::current();
    }
  }

  std::remove_reference_t<A>* awaitable_;
  Slot<Value> result_;
  std::optional<ClockHold> hold_;
};

}  // namespace weft::detail
