#include <stdexcept>
#include <vector>
#include <weft/race.hpp>
#include <weft/settle.hpp>

#include "compose/arrivals.hpp"

namespace weft::detail {
namespace {

Coro<Arrival> find_winner(Arrivals& arrivals, const Starter& start, std::size_t count) {
  for (std::size_t position = 0; position < count; ++position) {
    arrivals.watch(position, [&] {
      AnyFuture entrant = start(position);
      if (!entrant) refuse_empty_future();
      return entrant;
    });
  }
  std::vector<std::exception_ptr> errors;
  while (errors.size() < count) {
    Arrival arrival = co_await propagate(arrivals.next());
    const Failure& failure = arrival.future.state().retrieve_failure();
    if (!failure) co_return arrival;
    errors.push_back(failure.exception());
  }
  co_await fail(Failure::of(ExceptionGroup(std::move(errors))));
  co_return Arrival();
}

}  // namespace

Coro<Arrival> first_success(const Starter& start, std::size_t count) {
  if (count == 0) throw std::invalid_argument("weft: race needs at least one awaitable");
  const auto arrivals = std::make_shared<Arrivals>();
  Failure cause;
  Coro<> wind_down = arrivals->wind_down(cause, /*tolerated=*/true);
  Outcome<Arrival> winner = co_await settle(find_winner(*arrivals, start, count));
  cause = winner.failure();
  co_await propagate(std::move(wind_down));
  co_return std::move(winner).value();
}

}  // namespace weft::detail
