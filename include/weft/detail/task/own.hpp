#pragma once

#include <type_traits>
#include <utility>
#include <weft/coro.hpp>
#include <weft/detail/task/propagation.hpp>
#include <weft/moved.hpp>

namespace weft::detail {

/// Awaits what it keeps, as a coroutine.
template <class A>
Coro<ValueOf<A>> await_in_coro(A awaitable) {
  co_return co_await LastAct<A&&>(std::move(awaitable));
}

/// Calls `callable`, and keeps it until the awaitable that it returned has ended.
template <class F, class... Args>
Coro<ValueOf<std::invoke_result_t<F&, Args&...>>> call_in_coro(F callable, Args&... args) {
  using Result = std::invoke_result_t<F&, Args&...>;
  co_return co_await LastAct<Result>(callable(args...));
}

/// Turns an argument into an awaitable that owns all it needs. Whatever takes an awaitable takes
/// it through here, and so also takes a callable that returns one.
template <class A>
[[nodiscard]] auto own(A&& argument) {
  using Plain = std::remove_cvref_t<A>;
  static_assert(!kIsPropagation<Plain>, "weft: propagate() must stand directly after co_await");
  if constexpr (Awaitable<A>) {
    static_assert(std::is_constructible_v<Plain, A>,
                  "weft: this awaitable runs only once; pass it with std::move");
    return Plain(std::forward<A>(argument));
  } else {
    static_assert(std::is_invocable_v<Taken<A>&>,
                  "weft: expected a Coro, another awaitable, or a callable that returns one");
    static_assert(Awaitable<std::invoke_result_t<Taken<A>&>>,
                  "weft: the callable must return a Coro; write [..]() -> weft::Coro<T> {..}");
    return call_in_coro(take_callable(std::forward<A>(argument)));
  }
}

template <class A>
using Owned = decltype(own(std::declval<A>()));

/// The same, as a `Coro`.
template <class A>
[[nodiscard]] Coro<ValueOf<Owned<A>>> own_as_coro(A&& argument) {
  if constexpr (kIsCoro<Owned<A>>) {
    return own(std::forward<A>(argument));
  } else {
    return await_in_coro(own(std::forward<A>(argument)));
  }
}

/// An awaitable that is named stays where it is, which spares a future's reference count.
template <template <class> class Wrapper, class A>
[[nodiscard]] auto wrap(A&& argument) {
  if constexpr (std::is_lvalue_reference_v<A> && Awaitable<A>) {
    return Wrapped<Wrapper, A>(argument);
  } else {
    return Wrapped<Wrapper, Owned<A>>(own(std::forward<A>(argument)));
  }
}

/// A wrapper that is kept for later must not refer to a named awaitable.
template <template <class> class Wrapper, class A>
  requires(!kIsPropagation<Wrapped<Wrapper, A&>>)
[[nodiscard]] auto own(Wrapped<Wrapper, A&>&& wrapped) {
  return Wrapped<Wrapper, Owned<A&>>(own(wrapped.awaitable));
}

}  // namespace weft::detail
