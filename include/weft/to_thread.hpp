#pragma once

#include <stop_token>
#include <type_traits>
#include <utility>
#include <weft/coro.hpp>
#include <weft/detail/io/thread_call.hpp>
#include <weft/moved.hpp>

namespace weft {

/// How many functions `to_thread` runs at once in one process. Others wait their turn.
inline constexpr unsigned kMaxBlockingThreads = 128;

/// Runs blocking code on a thread that is not a worker, in a copy of the current context, and gives
/// its value or throws. `function` takes nothing or a `std::stop_token`, and may borrow the
/// caller's locals.
///
/// Cancellation: requests a stop and waits for the function; one that has not started never does.
/// The cancel replaces its value. An error that it threw before any stop comes first, and the
/// cancel at the next suspension. Throws: also std::system_error if a thread is needed and cannot
/// be had.
template <class F>
auto to_thread(F&& function) {
  using Function = detail::Taken<F>;
  using Call = detail::Offloaded<detail::ThreadCall, Function>;
  static_assert(std::is_invocable_v<Function&> || detail::Stoppable<Function>,
                "weft: to_thread needs a function that takes nothing or a std::stop_token");
  static_assert(!detail::kIsCoro<detail::ValueOf<Call>>,
                "weft: to_thread is for plain functions; await a coroutine, or use create_task");
  return Call(detail::Stoppable<Function>, detail::take_callable(std::forward<F>(function)));
}

}  // namespace weft
