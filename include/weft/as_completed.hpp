#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>
#include <weft/detail/compose/arrival.hpp>
#include <weft/detail/compose/own_all.hpp>
#include <weft/propagate.hpp>
#include <weft/time.hpp>

namespace weft {

struct AsCompletedOptions {
  /// Counted from the call of `as_completed`.
  Delay timeout = std::nullopt;
};

namespace detail {

struct CompletionOrder;

/// Starts the awaitable at a position.
using Starter = std::function<AnyFuture(std::size_t)>;

/// `borrowed` says that `start` gives futures which were running before.
[[nodiscard]] std::shared_ptr<CompletionOrder> watch_completions(const Starter& start,
                                                                 std::size_t count, bool borrowed,
                                                                 Delay timeout);

/// Gives an empty future at the end.
Coro<AnyFuture> next_completion(std::shared_ptr<CompletionOrder> order);

template <class F>
Coro<std::optional<F>> with_future_type(Coro<AnyFuture> next) {
  AnyFuture done = co_await propagate(std::move(next));
  if (!done) co_return std::nullopt;
  co_return F(std::move(done).into_state());
}

}  // namespace detail

/// What `as_completed` gives: a copyable handle, from which any number of tasks may read. Dropping
/// it leaves the futures running.
template <class F>
class [[nodiscard]] AsCompleted {
 public:
  explicit AsCompleted(std::shared_ptr<detail::CompletionOrder> order) noexcept
      : order_(std::move(order)) {}

  /// The next future that is done; empty once as many calls have begun as there are futures.
  ///
  /// Cancellation: leaves the futures alone, and the call does not count.
  /// Throws: TimeoutError, once for each future that was pending at the timeout.
  Coro<std::optional<F>> next() const {
    return detail::with_future_type<F>(detail::next_completion(order_));
  }

 private:
  std::shared_ptr<detail::CompletionOrder> order_;
};

/// Starts each awaitable of a range at once, as `ensure_future` does, and gives their futures in
/// the order in which they finish, each once. They must own their data.
///
/// Throws: std::logic_error if this thread is not running an executor.
template <std::ranges::input_range R>
auto as_completed(R&& awaitables, AsCompletedOptions options = {}) {
  auto owned = detail::own_all(std::forward<R>(awaitables));
  using Owned = typename decltype(owned)::value_type;
  using F = decltype(ensure_future(std::declval<Owned>()));
  const auto start = [&owned](std::size_t position) -> AnyFuture {
    return ensure_future(std::move(owned[position]));
  };
  return AsCompleted<F>(
      detail::watch_completions(start, owned.size(), std::is_same_v<Owned, F>, options.timeout));
}

template <class F>
auto as_completed(std::initializer_list<F> futures, AsCompletedOptions options = {}) {
  return as_completed(std::vector<F>(futures), options);
}

}  // namespace weft
