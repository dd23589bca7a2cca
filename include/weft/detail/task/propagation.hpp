#pragma once

#include <type_traits>
#include <utility>
#include <weft/detail/task/operation.hpp>

namespace weft::detail {

/// An awaitable whose operation wraps that of another. `A` is a reference for a named awaitable.
template <template <class> class Wrapper, class A>
struct [[nodiscard("this does nothing until it is awaited")]] Wrapped {
  using Operation = Wrapper<A>;

  explicit Wrapped(A&& inner) : awaitable(std::forward<A>(inner)) {}

  A awaitable;
};

template <class A>
class PropagateOperation;

template <class A>
inline constexpr bool kIsPropagation = false;
template <class A>
inline constexpr bool kIsPropagation<Wrapped<PropagateOperation, A>> = true;

/// Must be awaited directly by a coroutine, whose frame it may destroy.
template <class A>
class PropagateOperation : Detour {
 public:
  using Value = ValueOf<A>;

  template <template <class> class Kind>
  explicit PropagateOperation(Wrapped<Kind, A>&& wrapped)
      : Detour{&resume_or_abandon, nullptr}, operation_(std::forward<A>(wrapped.awaitable)) {}

  bool start(Resumer next, bool last_act = false) noexcept {
    Frame& awaiting = next.frame();
    frame = &awaiting;
    Failure failure;
    try {
      if (operation_.start(Resumer(*this, last_act))) return true;
      failure = operation_.take_failure();
    } catch (...) {
      failure = Failure::current();
    }
    if (!failure) return false;
    // This object goes with the frame. With no suspension noted, the coroutine counts as ended.
    awaiting.abandon(std::move(failure));
    return true;
  }

  Failure take_failure() noexcept { return {}; }
  Value take_value() { return operation_.take_value(); }

 private:
  static Resumer resume_or_abandon(Detour& detour) noexcept {
    Frame& awaiting = *detour.frame;
    Failure failure = static_cast<PropagateOperation&>(detour).operation_.take_failure();
    if (!failure) return awaiting;
    const Resumer caller = awaiting.caller;
    awaiting.abandon(std::move(failure));
    return caller;
  }

  OperationOf<A> operation_;
};

/// `propagate`, for a coroutine that returns the value at once; see `sealable_task`.
template <class A>
struct LastActOperation : PropagateOperation<A> {
  using PropagateOperation<A>::PropagateOperation;
  bool start(Resumer next) noexcept { return PropagateOperation<A>::start(next, true); }
};

template <class A>
using LastAct = Wrapped<LastActOperation, A>;

/// Ends the coroutine that awaits it with `failure`, if there is one.
[[nodiscard]] inline auto fail(Failure failure) {
  return Wrapped<PropagateOperation, Outcome<>>(failure ? Outcome<>(std::move(failure))
                                                        : Outcome<>());
}

}  // namespace weft::detail
