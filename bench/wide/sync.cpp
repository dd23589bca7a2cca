#include "wide/operation.hpp"

namespace bench::wide {
namespace {

weft::Coro<long> lock_uncontended(long size) {
  weft::Lock lock;
  long held = 0;
  for (long i = 0; i < size; ++i) {
    const auto guard = co_await lock.scoped();
    held += lock.locked();
  }
  co_return held;
}

// Suspends while it holds the primitive, so that the other tasks queue up.
template <class Primitive>
weft::Coro<long> hold(Primitive& primitive) {
  const auto guard = co_await primitive.scoped();
  co_return co_await one_later();
}

weft::Coro<long> lock(long size) {
  weft::Lock shared;
  co_return co_await join(start_tasks(size, [&] { return hold(shared); }));
}

weft::Coro<long> semaphore(long size) {
  weft::Semaphore shared(8);
  co_return co_await join(start_tasks(size, [&] { return hold(shared); }));
}

weft::Coro<long> lock_cancel(long size) {
  weft::Lock shared;
  const auto guard = co_await shared.scoped();
  const auto wait_in_vain = [&]() -> weft::Coro<long> {
    co_await weft::propagate(shared.acquire());
    co_return 0;
  };
  const auto waiters = start_tasks(size, wait_in_vain);
  co_await weft::yield_now();
  for (long i = size; i-- > 0;) waiters[i].cancel();
  long cancelled = 0;
  for (const weft::Task<long>& waiter : waiters) {
    const auto outcome = co_await weft::settle(waiter);
    cancelled += outcome.cancelled();
  }
  co_return cancelled;
}

weft::Coro<long> await_event(weft::Event& shared) {
  co_await shared.wait();
  co_return shared.is_set();
}

weft::Coro<long> event(long size) {
  weft::Event shared;
  auto waiters = start_tasks(size, [&] { return await_event(shared); });
  co_await weft::yield_now();
  shared.set();
  co_return co_await join(std::move(waiters));
}

weft::Coro<long> await_condition(weft::Condition& shared, const bool& ready) {
  const auto guard = co_await shared.scoped();
  while (!ready) co_await shared.wait();
  co_return 1;
}

weft::Coro<long> condition(long size) {
  weft::Condition shared;
  bool ready = false;
  auto waiters = start_tasks(size, [&] { return await_condition(shared, ready); });
  co_await weft::yield_now();
  co_await shared.acquire();
  ready = true;
  shared.notify_all();
  shared.release();
  co_return co_await join(std::move(waiters));
}

weft::Coro<long> pass(weft::Barrier& shared) {
  const std::size_t position = co_await shared.wait();
  co_return position < shared.parties();
}

weft::Coro<long> barrier(long size) {
  weft::Barrier shared(size);
  co_return co_await join(start_tasks(size, [&] { return pass(shared); }));
}

template <class Queue>
weft::Coro<long> fill_and_drain(long size) {
  Queue items;
  for (long i = 0; i < size; ++i) co_await items.put(i * 7919 % size);
  long total = 0;
  for (long i = 0; i < size; ++i) total += co_await items.get();
  // The multiplier is prime, so the items are 0 to size - 1 in another order.
  co_return total == size*(size - 1) / 2 ? size : 0;
}

weft::Coro<long> take(weft::Queue<long>& items) { co_return co_await items.get(); }

weft::Coro<long> queue_waiters(long size) {
  weft::Queue<long> items(1);
  auto getters = start_tasks(size, [&] { return take(items); });
  for (long i = 0; i < size; ++i) co_await items.put(1);
  co_return co_await join(std::move(getters));
}

const Operations kSync{
    {"lock_uncontended", lock_uncontended},
    {"lock", lock},
    {"lock_cancel", lock_cancel},
    {"semaphore", semaphore},
    {"event", event},
    {"condition", condition},
    {"barrier", barrier},
    {"queue", fill_and_drain<weft::Queue<long>>},
    {"priority_queue", fill_and_drain<weft::PriorityQueue<long>>},
    {"queue_waiters", queue_waiters},
};

}  // namespace
}  // namespace bench::wide
