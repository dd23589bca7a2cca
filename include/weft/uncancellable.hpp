#pragma once

#include <utility>
#include <weft/task.hpp>

namespace weft {
namespace detail {

template <class A>
class UncancellableOperation final : public FutureOperation<ValueOf<A>> {
 public:
  explicit UncancellableOperation(Wrapped<UncancellableOperation, A>&& wrapped)
      : FutureOperation<ValueOf<A>>(ensure_future(std::forward<A>(wrapped.awaitable))) {}

  [[nodiscard]] FutureState* cancel_target() const noexcept override { return nullptr; }

  Failure take_failure() noexcept { return this->take_failure_sparing_what_was_taken(); }
};

}  // namespace detail

/// Awaits `awaitable`, as a task of its own unless it is a future, to its end. It may borrow the
/// caller's locals.
///
/// Cancellation: does not reach `awaitable`, and is raised, in place of its result, when it has
/// ended; if it has taken from a queue, a lock, a semaphore or a stream, at the next suspension.
template <class A>
[[nodiscard]] auto uncancellable(A&& awaitable) {
  return detail::wrap<detail::UncancellableOperation>(std::forward<A>(awaitable));
}

}  // namespace weft
