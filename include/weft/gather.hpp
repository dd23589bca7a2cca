#pragma once

#include <type_traits>
#include <utility>
#include <weft/detail/compose/gather_range.hpp>
#include <weft/detail/compose/gather_tuple.hpp>

namespace weft {
namespace detail {

template <GatherMode kMode>
struct GatherTag {};

template <class A>
inline constexpr bool kIsGatherTag = false;
template <GatherMode kMode>
inline constexpr bool kIsGatherTag<GatherTag<kMode>> = true;

}  // namespace detail

/// As `gather`'s first argument: a failure cancels nothing, and each result is an `Outcome`.
inline constexpr detail::GatherTag<detail::GatherMode::kReturnExceptions> return_exceptions;

/// As `gather`'s first argument: the first failure is given at once, and the other children go on,
/// so they must own their data. This is CPython's default.
inline constexpr detail::GatherTag<detail::GatherMode::kKeepRunning> keep_running;

template <detail::GatherMode kMode, class... As>
[[nodiscard]] auto gather(detail::GatherTag<kMode> /*mode*/, As&&... arguments) {
  if constexpr (sizeof...(As) == 1 && (detail::RangeArgument<As> && ...)) {
    using Owned = decltype(detail::own_children(std::forward<As>(arguments)...));
    return detail::RangeGather<kMode, Owned>(detail::own_children(std::forward<As>(arguments)...));
  } else {
    return detail::Gather<kMode, detail::Owned<As>...>(detail::own(std::forward<As>(arguments))...);
  }
}

/// Runs awaitables concurrently, each as its own task, and gives their results in argument order:
/// a tuple, with `Void` for `void`; or for one range a vector, or nothing if they give `void`.
///
/// If one fails or is cancelled, it cancels the others, waits for them, and gives the first failure
/// seen; later errors go to the exception handler. So children may borrow the caller's locals.
///
/// It starts when awaited, or when given to `ensure_future`. On a pool, `Coro` children may run one
/// after another until one suspends, and may be dropped unstarted after a failure or a cancel.
///
/// Cancellation: reaches each child once, and is raised when all have ended.
template <class... As>
  requires(!(detail::kIsGatherTag<std::remove_cvref_t<As>> || ...))
[[nodiscard]] auto gather(As&&... arguments) {
  return gather(detail::GatherTag<detail::GatherMode::kCancelRest>(),
                std::forward<As>(arguments)...);
}

}  // namespace weft
