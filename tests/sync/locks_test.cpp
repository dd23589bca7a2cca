#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "sync/waiting.hpp"

namespace weft::test {

WEFT_SUITE(Locks);

TEST(LockOnALoop, ANewcomerDoesNotPassTheWaiters) {
  Lock lock;
  std::vector<int> order;
  const auto enter = [&](int number) -> Coro<> {
    const auto guard = co_await lock.scoped();
    order.push_back(number);
  };
  Loop().run([&]() -> Coro<> {
    co_await lock.acquire();
    for (int number = 0; number < 3; ++number) begin_waiting(enter(number));
    lock.release();
    co_await enter(3);
  });
  EXPECT_EQ(order, (std::vector{0, 1, 2, 3}));
}

template <class Primitive>
Coro<> cancel_the_heir(Primitive& primitive) {
  co_await primitive.acquire();
  const auto first = begin_waiting(primitive.acquire());
  const auto second = begin_waiting(primitive.scoped());
  primitive.release();
  if (!first.cancel()) primitive.release();
  auto guard = co_await second;
  guard.release();
  static_cast<void>(co_await settle(first));
  EXPECT_FALSE(primitive.locked());
}

TEST_P(Locks, AGrantGoesToTheNextWaiterIfTheFirstIsCancelled) {
  Lock lock;
  run(cancel_the_heir(lock));
  BoundedSemaphore semaphore(1);
  run(cancel_the_heir(semaphore));
}

TEST(SyncMisuse, IsALogicError) {
  EXPECT_THROW(Lock().release(), std::logic_error);
  EXPECT_THROW(BoundedSemaphore(2).release(), std::logic_error);
  EXPECT_THROW(Condition().notify(), std::logic_error);
  EXPECT_THROW(Queue<int>().task_done(), std::logic_error);
  EXPECT_THROW(Semaphore(-1), std::invalid_argument);
  EXPECT_THROW(Barrier(0), std::invalid_argument);
  Condition condition;
  EXPECT_THROW(Loop().run(condition.wait()), std::logic_error);
}

TEST_P(Locks, ACancelledConditionWaitEndsWithTheLockHeld) {
  Lock lock;
  Condition condition(lock);
  Event holds_lock;
  const auto waiter = [&]() -> Coro<> {
    auto guard = co_await condition.scoped();
    holds_lock.set();
    const auto outcome = co_await settle(condition.wait_for([] { return false; }));
    EXPECT_TRUE(outcome.cancelled());
    guard.release();  // Throws if it is not held.
  };
  run([&]() -> Coro<> {
    const auto task = create_task(waiter());
    co_await holds_lock.wait();
    co_await lock.acquire();
    task.cancel();
    co_await yield_now();
    EXPECT_FALSE(task.done());
    lock.release();
    co_await task;
  });
}

TEST_P(Locks, NobodyLeavesABarrierBeforeAllHaveCome) {
  Barrier barrier(4);
  std::atomic<int> arrivals = 0;
  const auto party = [&]() -> Coro<std::size_t> {
    std::size_t indices = 0;
    for (int round = 1; round <= 500; ++round) {
      ++arrivals;
      indices += co_await barrier.wait();
      EXPECT_GE(arrivals, 4 * round);
    }
    co_return indices;
  };
  const auto [a, b, c, d] = run(gather(party(), party(), party(), party()));
  EXPECT_EQ(a + b + c + d, 500U * (0 + 1 + 2 + 3));
}

TEST_P(Locks, AnAbortedBarrierIsBrokenUntilItIsReset) {
  Barrier barrier(2);
  run([&]() -> Coro<> {
    const auto task = begin_waiting(barrier.wait());
    barrier.abort();
    const auto outcome = co_await settle(task);
    EXPECT_TRUE(ends_with_error<BrokenBarrierError>(outcome));
    EXPECT_TRUE(barrier.broken());
    barrier.reset();
    co_await gather(barrier.wait(), barrier.wait());
  });
}

TEST_P(Locks, AWokenTaskMayDestroyTheEventThatAThreadIsSetting) {
  const auto wait_and_destroy = [](std::unique_ptr<Event> event) -> Coro<bool> {
    co_await event->wait();
    co_return event->is_set();
  };
  for (int round = 0; round < 200; ++round) {
    auto event = std::make_unique<Event>();
    const std::jthread setter([&target = *event] { target.set(); });
    EXPECT_TRUE(run(wait_and_destroy(std::move(event))));
  }
}

TEST(SyncLifetime, DestroyingAPrimitiveFailsItsWaiters) {
  Loop().run([]() -> Coro<> {
    std::vector<Task<>> tasks;
    Lock::Guard survivor;
    {
      Lock lock;
      Semaphore semaphore(0);
      Event event;
      Condition condition;
      Queue<int> queue(1);
      survivor = co_await lock.scoped();
      co_await condition.acquire();
      queue.put_nowait(1);
      tasks = {begin_waiting(lock.acquire()), begin_waiting(semaphore.acquire()),
               begin_waiting(event.wait()),   begin_waiting(condition.wait()),
               begin_waiting(queue.put(2)),   begin_waiting(queue.join())};
    }
    for (const Task<>& task : tasks) {
      const auto outcome = co_await settle(task);
      EXPECT_TRUE(ends_with_error<std::logic_error>(outcome));
    }
  });
}

TEST(SyncScale, ManyWaitersAreCancelledNewestFirst) {
  Loop().run([]() -> Coro<> {
    Semaphore semaphore(0);
    std::vector<Task<>> tasks(100'000);
    for (Task<>& task : tasks) task = begin_waiting(semaphore.acquire());
    for (std::size_t i = tasks.size() - 2; i > 0; --i) tasks[i].cancel();
    semaphore.release();
    semaphore.release();
    co_await gather(tasks.front(), tasks.back());
    EXPECT_TRUE(semaphore.locked());
  });
}

}  // namespace weft::test
