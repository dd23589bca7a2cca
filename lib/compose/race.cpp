#include <stdexcept>
#include <vector>
#include <weft/detail/task/whole_task.hpp>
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
      if (state.published() && !state.slot().failure) referee.bar_takers();
      return entrant;
    });
  }
  std::vector<std::exception_ptr> errors;
  while (errors.size() < count) {
    Arrival arrival = co_await propagate(arrivals.next());
    FutureState& state = arrival.future.state();
    const Failure& failure = state.retrieve_failure();
    // The one that was let take decides, even by failing: the others have been turned away.
    if (referee.has_let_take(state)) {
      co_await fail(failure);
      co_return arrival;
    }
    if (!failure && referee.bar_takers()) co_return arrival;
    if (failure) errors.push_back(failure.exception());
  }
  co_await fail(Failure::of(ExceptionGroup(std::move(errors))));
  co_return Arrival();
}

}  // namespace

Coro<Arrival> first_success(const Enter& start, std::size_t count) {
  if (count == 0) throw std::invalid_argument("weft: race needs at least one awaitable");
  const auto arrivals = std::make_shared<Arrivals>();
  Referee referee;
  TaskState* const whole = co_await WholeTask();
  referee.open(whole, Referee::Gifts::kRuled);
  Failure cause;
  Coro<> wind_down = arrivals->wind_down(cause, /*tolerated=*/true);
  Outcome<Arrival> winner = co_await settle(find_winner(*arrivals, referee, start, count));
  cause = winner.failure();
  const Outcome<> end = co_await settle(std::move(wind_down));
  cause = end.failure();
  if (Arrival taker = referee.spare_taker(cause); taker.future) co_return taker;
  co_await fail(cause);
  co_return std::move(winner).value();
}

}  // namespace weft::detail
