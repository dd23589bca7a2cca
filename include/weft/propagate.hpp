#pragma once

#include <utility>
#include <weft/detail/task/own.hpp>

namespace weft {

/// Gives the value, or ends this coroutine with the same failure, without a C++ throw. It acts
/// like `co_return`: destructors run, and `catch` clauses do not.
///
/// Cancellation: reaches the awaitable.
template <class A>
[[nodiscard]] auto propagate(A&& awaitable) {
  return detail::wrap<detail::PropagateOperation>(std::forward<A>(awaitable));
}

}  // namespace weft
