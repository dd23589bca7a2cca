#pragma once

#include <type_traits>
#include <utility>
#include <weft/detail/compose/proxy_wait.hpp>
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

/// A future that ends as `inner` does, and whose cancel leaves `inner` alone.
template <class T>
[[nodiscard]] AnyFuture protect(AnyFuture inner) {
  if (inner.done()) return inner;
  Promise<T> promise;
  AnyFuture outer = promise.get_future();
  CallbackId link = inner.add_done_callback([promise = std::move(promise)](AnyFuture& done) {
    mirror<T>(done.state(), promise.get_future().state());
  });
  // Or a long-lived future would grow with each waiter that gives up.
  outer.add_done_callback(
      [inner = std::move(inner), link = std::move(link)] { inner.remove_done_callback(link); });
  return outer;
}

struct ShieldEnds {
  AnyFuture inner;
  AnyFuture outer;
};

template <class T>
class ShieldOperation final : ShieldEnds, public ProxyWait<T> {
 public:
  template <class Lazy>
  explicit ShieldOperation(Lazy&& shield)
      : ShieldEnds(start_ends(std::forward<Lazy>(shield))),
        ProxyWait<T>({&outer, "a shield", {&inner, 1}}) {}

 private:
  template <class Lazy>
  static ShieldEnds start_ends(Lazy&& shield) {
    static_assert(!std::is_reference_v<Lazy>,
                  "weft: this awaitable runs only once; write std::move");
    const AnyFuture started = ensure_future(std::move(shield.awaitable_));
    return {started, protect<T>(started)};
  }
};

template <class A>
class [[nodiscard("a shield does nothing until it is awaited or given to ensure_future")]] Shield {
  using T = ValueOf<A>;

 public:
  using Operation = ShieldOperation<T>;

  explicit Shield(A&& awaitable) : awaitable_(std::move(awaitable)) {}
  Shield(Shield&&) noexcept = default;
  Shield& operator=(Shield&&) noexcept = default;

  [[nodiscard]] Ref<FutureState> into_state() && {
    return protect<T>(ensure_future(std::move(awaitable_))).into_state();
  }

 private:
  friend Operation;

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
