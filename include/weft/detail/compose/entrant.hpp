#pragma once

#include <cstddef>
#include <utility>
#include <weft/detail/compose/arrival.hpp>

namespace weft::detail {

/// Decides a race before anybody takes an item or a permit, so that no loser has one to drop.
struct Referee : Pinned {
  /// True if `entrant` is the first to ask, now or before.
  bool award(const FutureState& entrant) noexcept {
    const FutureState* earlier = nullptr;
    return winner.compare_exchange_strong(earlier, &entrant, kRelaxed) || earlier == &entrant;
  }

  Atomic<const FutureState*> winner{nullptr};
  /// The winner, if it has taken something. It may be read once all entrants have ended.
  Arrival taker;
};

/// The task of something in a race. The race outlasts it.
class Entrant : public TaskState {
 protected:
  Entrant(Scheduler& executor, const Ref<Bindings>& context, Referee& referee,
          std::size_t position) noexcept
      : TaskState(executor, context, Role::kRaceEntrant), referee_(referee), position_(position) {}

 private:
  [[nodiscard]] bool reserve_reader() noexcept final { return referee_.award(*this); }
  void before_publication() noexcept final;

  Referee& referee_;
  std::size_t position_;
};

/// `ensure_future`, for a race.
template <class A>
[[nodiscard]] AnyFuture enter(A& awaitable, Referee& referee, std::size_t position) {
  if constexpr (HasFuture<A>) {
    return ensure_future(std::move(awaitable));
  } else {
    return start_task<Entrant>(current_scheduler("race"), own_as_coro(std::move(awaitable)), {},
                               referee, position);
  }
}

}  // namespace weft::detail
