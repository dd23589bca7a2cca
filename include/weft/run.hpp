#pragma once

#include <utility>
#include <weft/pool.hpp>

namespace weft {

struct RunOptions {
  /// Zero means `available_processors()`.
  unsigned workers = 0;
};

/// Makes a `Pool`, runs `coro` on it, cancels and awaits the tasks that are left, and gives the
/// value or throws.
///
/// Throws: also std::logic_error, at once, on a thread that is running an executor.
template <class A>
auto run(A&& coro, RunOptions options = {}) {
  detail::check_may_block("run");
  const Pool pool({.workers = options.workers});
  return pool.run(std::forward<A>(coro));
}

}  // namespace weft
