#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <weft/detail/compose/entrant.hpp>
#include <weft/detail/compose/own_all.hpp>
#include <weft/propagate.hpp>

namespace weft {
namespace detail {

/// Starts the awaitable at a position.
using Enter = std::function<AnyFuture(Referee&, std::size_t)>;

Coro<Arrival> first_success(const Enter& start, std::size_t count);

template <class... Ts>
using FirstOf = std::tuple_element_t<0, std::tuple<Ts...>>;

template <class... Ts>
using RaceResult = std::conditional_t<(std::is_same_v<FirstOf<Ts...>, Ts> && ...), FirstOf<Ts...>,
                                      std::variant<ValueOrVoid<Ts>...>>;

template <class... Ts, std::size_t... kPositions>
RaceResult<Ts...> read_winner(const Arrival& winner, std::index_sequence<kPositions...> /*all*/) {
  using Result = RaceResult<Ts...>;
  if constexpr ((std::is_same_v<Result, Ts> && ...)) {
    return static_cast<Result>(value_or_void<Result>(winner.future));
  } else {
    constexpr std::array kReaders{+[](const AnyFuture& done) {
      return Result(std::in_place_index<kPositions>, value_or_void<Ts>(done));
    }...};
    return kReaders[winner.position](winner.future);
  }
}

template <class... As>
[[nodiscard]] AnyFuture enter_nth(Referee& referee, std::size_t position, As&... awaitables) {
  AnyFuture started;
  std::size_t at = 0;
  ((at++ == position ? void(started = enter(awaitables, referee, position)) : void()), ...);
  return started;
}

template <class... As>
Coro<RaceResult<ValueOf<As>...>> race_each(std::tuple<As...> entrants) {
  const Enter start = [&entrants](Referee& referee, std::size_t position) {
    return std::apply([&](As&... each) { return enter_nth(referee, position, each...); }, entrants);
  };
  const Arrival winner = co_await LastAct<Coro<Arrival>>(first_success(start, sizeof...(As)));
  co_return read_winner<ValueOf<As>...>(winner, std::index_sequence_for<As...>());
}

template <class Entrants, class T = ValueOf<typename Entrants::value_type>>
Coro<T> race_all(Entrants entrants) {
  const Enter start = [&entrants](Referee& referee, std::size_t position) {
    return enter(entrants[position], referee, position);
  };
  const Arrival winner = co_await LastAct<Coro<Arrival>>(first_success(start, entrants.size()));
  co_return static_cast<T>(value_or_void<T>(winner.future));
}

}  // namespace detail

/// Runs awaitables, or one range of them, concurrently, and gives the first value: as it is if all
/// give one type, and otherwise in a `std::variant` whose index is the winner's position.
///
/// It cancels the others and waits for them, so they may borrow the caller's locals. Their errors
/// are dropped. Of those that take from a queue, a lock, a semaphore or a stream, only the winner
/// does.
///
/// Cancellation: reaches each of them once, and is raised when all have ended; if the winner has
/// taken something, at the next suspension.
/// Throws: ExceptionGroup if all fail or are cancelled; std::invalid_argument for an empty range.
template <class A, class... As>
[[nodiscard]] auto race(A&& first, As&&... others) {
  if constexpr (sizeof...(As) == 0 && detail::RangeArgument<A>) {
    return detail::race_all(detail::own_all(std::forward<A>(first)));
  } else {
    return detail::race_each(std::tuple<detail::Owned<A>, detail::Owned<As>...>(
        detail::own(std::forward<A>(first)), detail::own(std::forward<As>(others))...));
  }
}

}  // namespace weft
