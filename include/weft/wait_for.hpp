#pragma once

#include <type_traits>
#include <utility>
#include <weft/task.hpp>
#include <weft/timeout.hpp>

namespace weft {
namespace detail {

/// Cancels `future` and waits for it. Fails with `TimeoutError` if that is how it ends.
Coro<> cancel_and_wait(AnyFuture future, bool may_borrow);

template <class A>
Coro<ValueOf<A>> wait_no_time(A awaitable) {
  if constexpr (!HasFuture<A>) {
    // On a loop its task is cancelled before it starts; on a pool it would start meanwhile.
    if (thread_state.serial == nullptr) co_await fail(Failure::of(TimeoutError()));
  }
  auto future = ensure_future(std::move(awaitable));
  if (!future.done()) co_await propagate(cancel_and_wait(future, !std::is_base_of_v<AnyFuture, A>));
  co_return co_await propagate(std::move(future));
}

}  // namespace detail

/// Awaits `awaitable` for at most `limit`; then cancels it, waits for it to end, and throws
/// `TimeoutError`. With a limit of zero, only a `gather` or a `shield` starts.
///
/// Cancellation: reaches `awaitable`.
template <class A>
[[nodiscard]] auto wait_for(A&& awaitable, Delay limit) {
  auto owned = detail::own(std::forward<A>(awaitable));
  return limit.zero() ? detail::wait_no_time(std::move(owned))
                      : detail::run_timeout(limit, std::move(owned));
}

}  // namespace weft
