#pragma once

#include <utility>
#include <weft/detail/compose/entrant.hpp>

namespace weft {
namespace detail {

template <class A>
class UncancellableOperation final : public FutureWait {
 public:
  using Value = ValueOf<A>;

  explicit UncancellableOperation(Wrapped<UncancellableOperation, A>&& wrapped)
      : awaitable_(own(std::forward<A>(wrapped.awaitable))) {}

  bool start(Resumer next) {
    referee_.open(sealable_task(next), Referee::Gifts::kFree);
    use_future(enter(awaitable_, referee_, 0).into_state());
    return FutureWait::start(next);
  }

  [[nodiscard]] FutureState* cancel_target() const noexcept override { return nullptr; }

  Failure take_failure() noexcept {
    static_cast<void>(referee_.spare_taker(failure));
    return FutureWait::take_failure();
  }
  Value take_value() { return read<Value>(); }

 private:
  Owned<A> awaitable_;
  Referee referee_;
};

}  // namespace detail

/// Awaits `awaitable`, as a task of its own unless it is a future, to its end. It may borrow the
/// caller's locals.
///
/// Cancellation: does not reach `awaitable`, and is raised, in place of its result, when it has
/// ended. If that is only to take from a queue, a lock, a semaphore or a stream, it either takes
/// nothing, or gives what it took and the cancel is raised at the next suspension.
template <class A>
[[nodiscard]] auto uncancellable(A&& awaitable) {
  return detail::wrap<detail::UncancellableOperation>(std::forward<A>(awaitable));
}

}  // namespace weft
