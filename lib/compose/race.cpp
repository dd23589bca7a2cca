#include <stdexcept>
#include <vector>
#include <weft/race.hpp>
#include <weft/settle.hpp>

#include "compose/arrivals.hpp"

namespace weft::detail {
namespace {

Coro<Arrival> find_winner(Arrivals& arrivals, Referee& referee, const Enter& start,
                          std::size_t count) {
  for (std::size_t position = 0; position < count; ++position) {
    arrivals.watch(position, [&] {
      AnyFuture entrant = start(referee, position);
      const FutureState& state = entrant.state();
      if (state.published() && !state.slot().failure) referee.award(state);
      return entrant;
    });
  }
  std::vector<std::exception_ptr> errors;
  Arrival best;
  while (errors.size() < count) {
    Arrival arrival = co_await propagate(arrivals.next());
    FutureState& state = arrival.future.state();
    if (const Failure& failure = state.retrieve_failure()) {
      errors.push_back(failure.exception());
    } else if (!best.future || referee.award(state)) {
      best = std::move(arrival);
    }
    // Otherwise the winner is still to arrive, or to fail in taking what it was promised.
    if (best.future && referee.award(best.future.state())) co_return best;
  }
  co_await fail(Failure::of(ExceptionGroup(std::move(errors))));
  co_return Arrival();
}

}  // namespace

void Entrant::before_publication() noexcept {
  if (slot().failure) {
    const FutureState* self = this;
    referee_.winner.compare_exchange_strong(self, nullptr, kRelaxed);
  } else if (referee_.award(*this) && sealed()) {
    referee_.taker = {AnyFuture(Ref<FutureState>::share(this)), position_};
  }
}

Coro<Arrival> first_success(const Enter& start, std::size_t count) {
  if (count == 0) throw std::invalid_argument("weft: race needs at least one awaitable");
  const auto arrivals = std::make_shared<Arrivals>();
  Referee referee;
  Failure cause;
  Coro<> wind_down = arrivals->wind_down(cause, /*tolerated=*/true);
  Outcome<Arrival> winner = co_await settle(find_winner(*arrivals, referee, start, count));
  cause = winner.failure();
  const Outcome<> end = co_await settle(std::move(wind_down));
  if (referee.taker.future) {
    if (end.cancelled()) renew_cancel(running_task(), end.failure());
    co_return std::move(referee.taker);
  }
  co_await propagate(end);
  co_return std::move(winner).value();
}

}  // namespace weft::detail
