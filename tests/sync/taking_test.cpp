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

TEST_P(Taking, AWinnerThatFailsToTakeLeavesTheRaceOpen) {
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

}  // namespace
}  // namespace weft::test
