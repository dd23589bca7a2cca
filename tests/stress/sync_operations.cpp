// Locks, events and queues.

#include "stress/stress.hpp"

namespace weft::stress {
namespace {

Coro<> hold_the_lock(Turn& turn) {
  Commons& commons = turn.commons;
  const auto guard = co_await commons.lock.scoped();
  const std::int64_t before = commons.under_lock;
  if (turn.dice.one_in(16)) co_await yield_now();
  commons.under_lock = before + 1;
  commons.lock_entries.fetch_add(1, std::memory_order_relaxed);
}

Coro<> hold_a_permit(Turn& turn) {
  Commons& commons = turn.commons;
  co_await commons.permits.acquire();
  require(++commons.permits_out <= Commons::kPermits, "a semaphore keeps its limit");
  if (turn.dice.one_in(4)) static_cast<void>(co_await settle(yield_now()));
  --commons.permits_out;
  commons.permits.release();
}

/// Whoever finds the queue full takes an item out, so a get may be left waiting, and its timeout
/// then races with the next put.
template <class Q>
Coro<> pass_through(Turn& turn, Q& queue) {
  std::atomic<std::int64_t>& sum = turn.commons.queued_sum;
  const Token item(turn.dice.below(1000));
  while (!queue.try_put(item)) {
    const std::optional<Token> spare = queue.try_get();
    if (!spare) continue;
    sum -= spare->value();
    queue.task_done();
  }
  sum += item.value();
  const Outcome<Token> taken = co_await settle(wait_for(queue.get(), std::chrono::milliseconds(1)));
  if (!taken.ok()) co_return;
  sum -= taken.value().value();
  queue.task_done();
}

Coro<> use_a_common_queue(Turn& turn) {
  switch (turn.dice.below(3)) {
    case 0:
      return pass_through(turn, turn.commons.oldest_first);
    case 1:
      return pass_through(turn, turn.commons.newest_first);
    default:
      return pass_through(turn, turn.commons.smallest_first);
  }
}

/// Runs `coro` as a task on any executor. Whoever awaits this also waits for that task.
Coro<> on_executor(Executor executor, Coro<> coro) {
  co_await executor.create_task(std::move(coro));
}

Coro<> produce(Queue<Token>& queue, int count) {
  for (int i = 0; i < count; ++i) co_await queue.put(i);
  co_await queue.join();
  queue.shutdown();
}

Coro<> consume(Queue<Token>& queue, int count) {
  for (int i = 0; i < count; ++i) {
    const Token item = co_await queue.get();
    require(item.value() == i, "a queue keeps order");
    queue.task_done();
  }
  const Outcome<Token> end = co_await settle(queue.get());
  require(!end.ok(), "a queue that is shut down gives nothing more");
}

Coro<> run_a_pipeline(Turn& turn) {
  Queue<Token> queue(1 + turn.dice.below(2));
  const int count = turn.dice.below(8);
  co_await gather(on_executor(turn.any_executor(), produce(queue, count)), consume(queue, count));
}

/// A cancel may come at any moment, and the item that the race has taken must still arrive.
Coro<> select_an_item(Turn& turn) {
  Queue<Token> left;
  Queue<Token> right;
  left.put_nowait(1);
  right.put_nowait(2);
  const Outcome<Token> winner =
      co_await settle(race(left.get(), wait_for(right.get(), std::chrono::hours(1))));
  require(winner.ok() || turn.disturbed, "a race of two full queues has a winner");
  require(left.qsize() + right.qsize() == (winner.ok() ? 1 : 2), "only a winner takes an item");
}

Coro<> read_after(Event& event, const int& message) {
  co_await event.wait();
  require(message == 1, "an event publishes what came before it");
}

Coro<> write_before(Event& event, int& message) {
  message = 1;
  event.set();
  co_return;
}

Coro<> signal_an_event(Turn& turn) {
  Event event;
  int message = 0;
  co_await gather(read_after(event, message),
                  on_executor(turn.any_executor(), write_before(event, message)));
}

Coro<> take_turn_in_order(Condition& condition, int& next, int mine) {
  const auto guard = co_await condition.scoped();
  co_await condition.wait_for([&next, mine] { return next == mine; });
  ++next;
  condition.notify_all();
}

Coro<> pass_a_condition(Turn& turn) {
  Condition condition;
  int next = 0;
  co_await gather(take_turn_in_order(condition, next, 2),
                  on_executor(turn.any_executor(), take_turn_in_order(condition, next, 1)),
                  take_turn_in_order(condition, next, 0));
  require(next == 3, "no notification is lost");
}

Coro<> cross_twice(Barrier& barrier, std::atomic<int>& arrivals) {
  for (int round = 1; round <= 2; ++round) {
    ++arrivals;
    co_await barrier.wait();
    require(arrivals >= 3 * round, "a barrier waits for every party");
  }
}

Coro<> meet_at_a_barrier(Turn& turn) {
  Barrier barrier(3);
  std::atomic<int> arrivals{0};
  co_await gather(cross_twice(barrier, arrivals), cross_twice(barrier, arrivals),
                  on_executor(turn.any_executor(), cross_twice(barrier, arrivals)));
}

template <class Q>
std::int64_t sum_left_in(Q& queue) {
  std::int64_t sum = 0;
  while (const std::optional<Token> item = queue.try_get()) sum += item->value();
  return sum;
}

}  // namespace

void Commons::audit() {
  require(!lock.locked() && under_lock == lock_entries, "a lock excludes, and ends free");
  require(permits_out == 0 && !permits.locked(), "the semaphore ends free");
  try {
    permits.release();
    require(false, "no permit is lost");
  } catch (const std::logic_error&) {
  }
  require(queued_sum ==
              sum_left_in(oldest_first) + sum_left_in(newest_first) + sum_left_in(smallest_first),
          "no item is lost or doubled");
}

std::span<const Operation> sync_operations() {
  static constexpr Operation kAll[] = {
      {hold_the_lock, 2 * kCheap}, {hold_a_permit, 2 * kCheap}, {use_a_common_queue, kCheap},
      {run_a_pipeline, kDear},     {signal_an_event, kCheap},   {pass_a_condition, kDear},
      {meet_at_a_barrier, kDear},  {select_an_item, kDear},
  };
  return kAll;
}

}  // namespace weft::stress
