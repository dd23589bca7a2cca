#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include "sync/waiting.hpp"

namespace weft::test {

WEFT_SUITE(Queues);

template <class AnyQueue>
std::vector<int> order_through() {
  AnyQueue queue;
  for (const int item : {2, 3, 1}) queue.put_nowait(item);
  return {queue.get_nowait(), queue.get_nowait(), queue.get_nowait()};
}

TEST(QueueOrder, IsOldestNewestOrSmallestFirst) {
  EXPECT_EQ(order_through<Queue<int>>(), (std::vector{2, 3, 1}));
  EXPECT_EQ(order_through<LifoQueue<int>>(), (std::vector{1, 3, 2}));
  EXPECT_EQ(order_through<PriorityQueue<int>>(), (std::vector{1, 2, 3}));
}

/// With a const member it cannot be assigned, which makes the queue keep it in a box.
template <class Number>
struct Ranked {
  int rank;
  Number number;
};

/// Compares ranks, and throws now and then.
struct Moody {
  bool operator()(const auto& a, const auto& b) const {
    static unsigned calls = 0;
    if (++calls % 97 == 0) throw std::domain_error("not now");
    return a.rank < b.rank;
  }
};

template <class Item>
void expect_the_order_of_a_multimap() {
  PriorityQueue<Item, Moody> queue;
  std::multimap<int, int> model;
  std::minstd_rand random(1);
  for (int step = 0; step < 6000 || !model.empty(); ++step) {
    try {
      if (step < 6000 && (model.empty() || random() % 5 < 3)) {
        const int rank = static_cast<int>(random() % 50);
        queue.put_nowait(Item{rank, step});
        model.emplace(rank, step);
      } else {
        ASSERT_EQ(queue.get_nowait().number, model.begin()->second);
        model.erase(model.begin());
      }
    } catch (const std::domain_error&) {
      ASSERT_EQ(queue.qsize(), model.size());
    }
  }
}

TEST(QueueOrder, KeepsEqualItemsInTurnAndSurvivesAComparisonThatThrows) {
  expect_the_order_of_a_multimap<Ranked<int>>();
  expect_the_order_of_a_multimap<Ranked<const int>>();
}

TEST(QueueRefusal, LeavesTheItemWithTheCaller) {
  Queue<std::unique_ptr<int>> queue(1);
  EXPECT_THROW(queue.get_nowait(), QueueEmpty);
  queue.put_nowait(nullptr);
  auto item = std::make_unique<int>(1);
  EXPECT_THROW(queue.put_nowait(std::move(item)), QueueFull);
  EXPECT_NE(item, nullptr);  // NOLINT(bugprone-use-after-move)
}

TEST(QueueShutdown, IsToldToThoseWhoPollFromEitherEnd) {
  Queue<int> queue(1);
  EXPECT_EQ(queue.try_get(), std::nullopt);
  EXPECT_TRUE(queue.try_put(7));
  EXPECT_FALSE(queue.try_put(8));
  queue.shutdown();
  EXPECT_THROW(static_cast<void>(queue.try_put(8)), QueueShutDown);
  EXPECT_EQ(queue.try_get(), 7);
  EXPECT_THROW(static_cast<void>(queue.try_get()), QueueShutDown);
}

TEST(QueueShutdown, DestroysDroppedItemsOutsideTheLock) {
  Queue<std::shared_ptr<void>> queue;
  std::size_t seen = 1;
  queue.put_nowait(std::shared_ptr<void>(&seen, [&](void* /*unused*/) { seen = queue.qsize(); }));
  queue.shutdown(true);
  EXPECT_EQ(seen, 0U);
}

TEST_P(Queues, ShutdownFailsPuttersAndLetsGettersDrain) {
  Queue<int> queue(1);
  queue.put_nowait(7);
  run([&]() -> Coro<> {
    const auto putter = begin_waiting(queue.put(8));
    const auto joiner = begin_waiting(queue.join());
    queue.shutdown();
    const auto put = co_await settle(putter);
    EXPECT_TRUE(ends_with_error<QueueShutDown>(put));
    const int last = co_await queue.get();
    EXPECT_EQ(last, 7);
    const auto got = co_await settle(queue.get());
    EXPECT_TRUE(ends_with_error<QueueShutDown>(got));
    EXPECT_FALSE(joiner.done());
    queue.task_done();
    co_await joiner;
  });
}

TEST(QueueOnAPool, AnAlwaysReadyQueueStarvesNoTimer) {
  Queue<int> queue;
  const auto spin = [&]() -> Coro<> {
    for (;;) {
      co_await queue.put(1);
      co_await queue.get();
    }
  };
  const Pool pool({.workers = 1});
  EXPECT_THROW(pool.run(wait_for(spin(), std::chrono::milliseconds(1))), TimeoutError);
}

TEST(QueueOnALoop, AWakeHookMayUseTheQueue) {
  Queue<int> queue;
  std::size_t seen = 0;
  const Loop loop({.wake = [&] { seen = queue.qsize(); }});
  const auto getter = loop.create_task(queue.get());
  loop.run_once();
  queue.put_nowait(5);
  EXPECT_EQ(seen, 1U);
  loop.run_once();
  EXPECT_EQ(getter.result(), 5);
}

}  // namespace weft::test
