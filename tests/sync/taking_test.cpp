// What has been taken from a queue or a lock reaches the caller, whatever stands in between.

#include <atomic>
#include <chrono>
#include <variant>

#include "sync/waiting.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

WEFT_SUITE(Taking);

/// Its move stands in for another thread that cancels just as the item is taken.
struct Trap {
  explicit Trap(AnyTask& task) : victim(&task) {}
  Trap(Trap&& other) noexcept : victim(other.victim) {
    if (const AnyTask task = std::exchange(*victim, {})) task.cancel();
  }

  AnyTask* victim;
};

template <class Make>
bool ends_with_its_item(Make make) {
  AnyTask victim;
  Queue<Trap> queue;
  queue.put_nowait(Trap(victim));
  const Loop loop;
  const auto getter = loop.create_task(make(queue));
  victim = getter;
  loop.run_once();
  return queue.empty() && getter.done() && !getter.cancelled();
}

TEST(ATaskThatOnlyTakes, RefusesACancelOnceItHasBegun) {
  EXPECT_TRUE(ends_with_its_item([](Queue<Trap>& queue) { return queue.get(); }));
  EXPECT_TRUE(ends_with_its_item([](Queue<Trap>& queue) { return wait_for(queue.get(), 1h); }));
  EXPECT_TRUE(ends_with_its_item([](Queue<Trap>& queue) {
    return [&queue] { return timeout(1h, [&queue] { return queue.get(); }); };
  }));
}

TEST_P(Taking, OnlyTheWinnerOfARaceGetsAnItem) {
  Queue<int> left;
  Queue<int> right;
  constexpr int kItems = 2000;
  int received = 0;
  for (int i = 0; i < kItems / 2; ++i) {
    left.put_nowait(1);
    right.put_nowait(1);
  }
  run([&]() -> Coro<> {
    while (!left.empty() || !right.empty()) {
      received += co_await race(left.get(), wait_for(right.get(), 1h));
    }
  });
  EXPECT_EQ(received, kItems);
}

TEST_P(Taking, AGetThatLosesACloseRaceLeavesItsItem) {
  run([&]() -> Coro<> {
    for (int round = 0; round < 200; ++round) {
      Event stop;
      Queue<int> queue;
      const auto racing = begin_waiting(race(stop.wait(), queue.get()));
      for (int turns = round % 4; turns > 0; --turns) co_await yield_now();
      stop.set();
      queue.put_nowait(7);
      const auto winner = co_await racing;
      EXPECT_EQ(queue.qsize(), 1 - winner.index());
      EXPECT_TRUE(winner.index() == 0 || !serial());
    }
  });
}

TEST_P(Taking, ALockThatLosesARaceIsNotHeld) {
  Lock first;
  Lock second;
  run(race(first.acquire(), second.acquire()));
  EXPECT_NE(first.locked(), second.locked());
}

TEST_P(Taking, APutThatMustFailLeavesTheRaceOpen) {
  Queue<int> closed;
  closed.shutdown();
  EXPECT_EQ(run(race(closed.put(1), sleep(1ms), closed.get())).index(), 1U);
}

/// Cancels a task that awaits `make(queue)` at each moment after an item has come.
template <class Make>
Coro<> expect_no_loss_through(Make make) {
  for (int round = 0; round < 200; ++round) {
    Queue<int> queue;
    std::atomic<std::size_t> received = 0;
    const auto receive = [&]() -> Coro<> {
      co_await make(queue);
      ++received;
      co_await sleep(std::nullopt);
    };
    const Task<> receiver = begin_waiting(receive);
    queue.put_nowait(7);
    for (int turns = round % 8; turns > 0; --turns) co_await yield_now();
    receiver.cancel();
    const Outcome<> end = co_await settle(receiver);
    EXPECT_TRUE(end.cancelled());
    EXPECT_EQ(received + queue.qsize(), 1U);
  }
}

TEST_P(Taking, ACancelComesAfterTheItemThatARaceHasTaken) {
  run(expect_no_loss_through([](Queue<int>& queue) { return race(queue.get(), sleep(1h)); }));
}

TEST_P(Taking, ACancelComesAfterTheItemThatUncancellableHasTaken) {
  run(expect_no_loss_through([](Queue<int>& queue) { return uncancellable(queue.get()); }));
}

template <class Make>
Coro<> expect_cancel_to_end_a_loop_of(Make make) {
  Queue<int> queue;
  int rounds_after_cancel = 0;
  const auto take_for_ever = [&]() -> Coro<> {
    for (;; rounds_after_cancel += current_task().cancelling()) {
      queue.put_nowait(1);
      co_await make(queue);
    }
  };
  const Task<> taker = begin_waiting(take_for_ever);
  taker.cancel();
  const Outcome<> end = co_await settle(taker);
  EXPECT_TRUE(end.cancelled());
  EXPECT_LE(rounds_after_cancel, 2);
}

TEST_P(Taking, ACancelIsPutOffOnlyOnce) {
  run(expect_cancel_to_end_a_loop_of([](auto& queue) { return race(queue.get(), sleep(1h)); }));
  run(expect_cancel_to_end_a_loop_of([](auto& queue) { return uncancellable(queue.get()); }));
  run(expect_cancel_to_end_a_loop_of([](auto& queue) { return uncancellable(queue.put(1)); }));
}

/// Cancels the task of `make(queue)` at each moment after an item has come.
template <class Make>
Coro<> expect_task_to_have_or_leave_item(Make make) {
  for (int round = 0; round < 240; ++round) {
    Queue<int> queue;
    const auto task = begin_waiting(make(queue));
    queue.put_nowait(7);
    for (int turns = round % 12; turns > 0; --turns) co_await yield_now();
    const bool accepted = task.cancel();
    const auto end = co_await settle(task);
    EXPECT_EQ(end.cancelled(), accepted);
    EXPECT_EQ(queue.qsize(), end.ok() ? 0U : 1U);
  }
}

TEST_P(Taking, ATaskOfNestedCallsEndsWithTheItemOrLeavesIt) {
  const auto racing = [](Queue<int>& queue) { return race(queue.get(), sleep(1h)); };
  const auto firm = [](Queue<int>& queue) { return uncancellable(queue.get()); };
  run(expect_task_to_have_or_leave_item(racing));
  run(expect_task_to_have_or_leave_item(firm));
  run(expect_task_to_have_or_leave_item([&](auto& queue) { return uncancellable(racing(queue)); }));
  run(expect_task_to_have_or_leave_item(
      [&](auto& queue) { return race(wait_for(racing(queue), 1h), sleep(1h)); }));
  run(expect_no_loss_through([&](auto& queue) { return race(racing(queue), sleep(1h)); }));
}

TEST_P(Taking, RacesWithinARaceTakeOneItemInAll) {
  for (int round = 0; round < 200; ++round) {
    Queue<int> queue;
    for (int i = 0; i < 3; ++i) queue.put_nowait(i);
    EXPECT_EQ(run(race(race(queue.get(), queue.get()), queue.get())), 0);
    EXPECT_EQ(queue.qsize(), 2U);
  }
}

TEST_P(Taking, AnUncancellablePutIsMadeInSpiteOfACancel) {
  Queue<int> queue;
  const auto clean_up = [&]() -> Coro<> {
    current_task().cancel();
    co_await uncancellable(queue.put(1));
  };
  EXPECT_THROW(run(clean_up), CancelledError);
  EXPECT_EQ(queue.qsize(), 1U);
}

TEST(TakingOnALoop, ATimeoutKeepsItsCancelToItself) {
  Queue<int> queue;
  const Loop loop({.virtual_time = true});
  loop.call_later(2s, [&] { queue.put_nowait(7); });
  const auto clean_up = [&]() -> Coro<int> {
    current_task().cancel();
    static_cast<void>(co_await settle(yield_now()));
    const int item = co_await wait_for(uncancellable(queue.get()), 1s);
    co_await sleep(1s);
    co_return item;
  };
  EXPECT_EQ(loop.run(clean_up), 7);
}

TEST(TakingOnALoop, AFutureThatIsDoneFirstWinsARace) {
  Loop().run([]() -> Coro<> {
    const Promise<> promise;
    Event event;
    const auto later = [&]() -> Coro<int> {
      co_await event.wait();
      co_return 2;
    };
    const auto racing = begin_waiting(race(promise.get_future(), later));
    co_await yield_now();
    promise.set_result();
    event.set();
    const auto winner = co_await racing;
    EXPECT_EQ(winner.index(), 0U);
  });
}

}  // namespace
}  // namespace weft::test
