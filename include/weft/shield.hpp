#pragma once

#include <type_traits>
#include <utility>
#include <weft/promise.hpp>
#include <weft/task.hpp>

namespace weft {
namespace detail {

/// Ends `outer` as `inner` ended, unless it has been cancelled; `inner` is then left untouched.
template <class T>
void mirror(FutureState& inner, FutureState& outer) noexcept {
  if (inner.cancelled()) {
    outer.fail(FutureState::Claim::kCancelled, Failure::cancellation());
  } else if (outer.claim(FutureState::Claim::kFinished)) {
    auto& slot = static_cast<Slot<T>&>(outer.slot());
    slot.failure = inner.retrieve_failure();
    if constexpr (!std::is_void_v<T>) {
      try {
        if (!slot.failure) slot.emplace(read_value<T>(inner));
      } catch (...) {
        slot.failure = Failure::current();
      }
    }
    outer.publish();
  }
}

template <class A>
class [[nodiscard("a shield does nothing until it is awaited or given to ensure_future")]] Shield {
  using T = ValueOf<A>;

 public:
  using Operation = FutureOperation<T>;

  explicit Shield(A&& awaitable) : awaitable_(std::move(awaitable)) {}
  Shield(Shield&&) noexcept = default;
  Shield& operator=(Shield&&) noexcept = default;

  [[nodiscard]] Ref<FutureState> into_state() && {
    AnyFuture inner = ensure_future(std::move(awaitable_));
    if (inner.done()) return std::move(inner).into_state();
    Promise<T> promise;
    AnyFuture outer = promise.get_future();
    CallbackId link = inner.add_done_callback([promise = std::move(promise)](AnyFuture& done) {
      mirror<T>(done.state(), promise.get_future().state());
    });
    // Or a long-lived future would grow with each waiter that gives up.
    outer.add_done_callback(
        [inner = std::move(inner), link = std::move(link)] { inner.remove_done_callback(link); });
    return std::move(outer).into_state();
  }

 private:
  A awaitable_;
};

}  // namespace detail

/// Awaits `awaitable`, as a task of its own unless it is a future, and protects it from a cancel.
/// It must own its data. It starts when awaited, or when given to `ensure_future` or `gather`.
///
/// Cancellation: ends the wait at once, and leaves `awaitable` running. Cancelling `awaitable`
/// cancels the waiter.
template <class A>
[[nodiscard]] auto shield(A&& awaitable) {
  return detail::Shield<detail::Owned<A>>(detail::own(std::forward<A>(awaitable)));
}

}  // namespace weft
