#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <weft/as_completed.hpp>
#include <weft/settle.hpp>

#include "compose/arrivals.hpp"

namespace weft::detail {

struct CompletionOrder {
  std::shared_ptr<Arrivals> arrivals = std::make_shared<Arrivals>();
  std::atomic<std::size_t> unclaimed{0};
};

std::shared_ptr<CompletionOrder> watch_completions(const Starter& start, std::size_t count,
                                                   bool borrowed, Delay timeout) {
  static_cast<void>(current_scheduler("as_completed"));
  auto order = std::make_shared<CompletionOrder>();
  Arrivals& arrivals = *order->arrivals;
  // With room for all, since growing could throw.
  absl::flat_hash_set<const FutureState*> seen(borrowed ? 2 * count : 0);
  try {
    for (std::size_t position = 0; position < count; ++position) {
      const bool is_new = arrivals.watch(position, [&] {
        AnyFuture future = start(position);
        return borrowed && !seen.insert(&future.state()).second ? AnyFuture() : future;
      });
      if (is_new) ++order->unclaimed;
    }
    arrivals.expire_after(timeout);
  } catch (...) {
    if (!borrowed) arrivals.cancel_rest();
    throw;
  }
  return order;
}

Coro<AnyFuture> next_completion(std::shared_ptr<CompletionOrder> order) {
  if (!order) refuse_empty_future();
  for (std::size_t left = order->unclaimed;;) {
    if (left == 0) co_return AnyFuture();
    if (order->unclaimed.compare_exchange_weak(left, left - 1)) break;
  }
  Outcome<Arrival> arrival = co_await settle(order->arrivals->next());
  if (arrival.cancelled()) ++order->unclaimed;
  co_await fail(arrival.failure());
  co_return std::move(arrival.value().future);
}

}  // namespace weft::detail
