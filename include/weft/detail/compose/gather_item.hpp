#pragma once

#include <tuple>
#include <type_traits>
#include <vector>
#include <weft/detail/compose/gather_state.hpp>
#include <weft/detail/task/future_wait.hpp>
#include <weft/outcome.hpp>

namespace weft::detail {

/// What a gather gives for a child that gives a `T`.
template <GatherMode kMode, class T>
using GatherItem =
    std::conditional_t<kMode == GatherMode::kReturnExceptions, Outcome<T>, ValueOrVoid<T>>;

template <GatherMode kMode, class... Ts>
using GatherTuple = std::tuple<GatherItem<kMode, Ts>...>;

template <GatherMode kMode, class T>
using GatherVector =
    std::conditional_t<std::is_same_v<GatherItem<kMode, T>, Void> && std::is_void_v<T>, void,
                       std::vector<GatherItem<kMode, T>>>;

/// `take` gives the value, and is called only if there is no `failure`.
template <GatherMode kMode, class T, class Take>
GatherItem<kMode, T> make_item([[maybe_unused]] const Failure& failure,
                               [[maybe_unused]] Take take) {
  if constexpr (kMode == GatherMode::kReturnExceptions) {
    if (failure) return Outcome<T>(failure);
  }
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return take();
  }
}

template <GatherMode kMode, class T>
GatherItem<kMode, T> item_from(Slot<T>& slot) {
  return make_item<kMode, T>(slot.failure, [&slot] { return slot.take(); });
}

template <GatherMode kMode, class T>
GatherItem<kMode, T> item_from(FutureState& future) {
  return make_item<kMode, T>(future.slot().failure,
                             [&future] { return read_value<T>(future, future.unique()); });
}

}  // namespace weft::detail
