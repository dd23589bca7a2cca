#pragma once

#include <type_traits>
#include <utility>
#include <vector>
#include <weft/detail/compose/gather_state.hpp>
#include <weft/task.hpp>

namespace weft::detail {

/// Whether an awaited gather of these can use a Fork, which it must outlast.
template <GatherMode kMode, class... As>
inline constexpr bool kForks =
    sizeof...(As) != 0 && std::conjunction_v<std::bool_constant<kIsCoro<As>>...>;
template <class... As>
inline constexpr bool kForks<GatherMode::kKeepRunning, As...> = false;

/// A gather or a shield: in Python it would have started before the gather that it is passed to.
template <class A>
concept StartsFirst = HasFuture<A> && !std::is_base_of_v<AnyFuture, A>;

/// Starts a gather as a future. `for_each_argument(visit)` visits the arguments in order.
template <class State, class ForEach>
[[nodiscard]] Ref<FutureState> start_gather(ForEach for_each_argument) {
  static_cast<void>(current_scheduler("gather"));
  auto gather = Ref<State>::adopt(new State);
  std::vector<Ref<FutureState>> started;
  auto next_started = started.begin();
  try {
    for_each_argument([&]<class A>(A& argument) {
      if constexpr (StartsFirst<A>) {
        started.emplace_back();
        next_started = started.begin();
        started.back() = std::move(argument).into_state();
      }
    });
    for_each_argument([&]<class A>(A& argument) {
      if constexpr (StartsFirst<A>) {
        gather->adopt(std::move(*next_started++));
      } else {
        gather->adopt(ensure_future(std::move(argument)).into_state());
      }
    });
  } catch (...) {
    gather->abort(Failure::current());
    for (Ref<FutureState>& future : started) {
      if (future) gather->adopt(std::move(future));
    }
  }
  gather->seal();
  return gather;
}

}  // namespace weft::detail
