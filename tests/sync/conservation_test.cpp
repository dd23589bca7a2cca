// Items and permits are conserved under random cancels and timeouts, among tasks on several
// executors and a plain thread.

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "sync/waiting.hpp"

namespace weft::test {
namespace {

/// Awaits under a timeout, or in a task that is cancelled, at a random moment.
template <class A>
Coro<Outcome<detail::ValueOf<A>>> harassed(A awaitable, std::minstd_rand& random) {
  if (random() % 2 == 0) {
    const std::chrono::microseconds limit(random() % 30);
    co_return co_await settle(wait_for(std::move(awaitable), limit));
  }
  const auto task = create_task(std::move(awaitable));
  for (auto turns = random() % 4; turns > 0; --turns) co_await yield_now();
  const bool accepted = task.cancel();
  auto outcome = co_await settle(task);
  EXPECT_EQ(outcome.cancelled(), accepted);
  co_return outcome;
}

class Conservation : public testing::TestWithParam<unsigned> {
 protected:
  static constexpr int kTasks = 6;

  /// Runs `body(number, random)` kTasks times, spread over the executors.
  template <class Body>
  void run_everywhere(Body body) {
    const Pool wide({.workers = 8});
    const Pool narrow({.workers = 1});
    const Loop loop(wide);
    const std::array<Executor, 3> executors{wide, narrow, loop};
    std::vector<Task<>> tasks;
    tasks.reserve(kTasks);
    for (int i = 0; i < kTasks; ++i) {
      const std::minstd_rand random(GetParam() * 100 + i);
      tasks.push_back(executors.at(i % executors.size()).create_task(body(i, random)));
    }
    for (const Task<>& task : tasks) task.get();
  }
};

INSTANTIATE_TEST_SUITE_P(Seed, Conservation, testing::Values(1, 2, 3));

TEST_P(Conservation, EachItemArrivesOnce) {
  constexpr int kEach = 300;
  Queue<std::unique_ptr<int>> queue(GetParam());
  Queue<int> received;
  const std::jthread feeder([&] {
    for (int item = 3 * kEach; item < 4 * kEach; ++item) {
      while (!queue.try_put(std::make_unique<int>(item))) std::this_thread::yield();
    }
  });
  run_everywhere([&](int number, std::minstd_rand random) -> Coro<> {
    for (int done = 0; number < 3 && done < kEach;) {
      auto put = queue.put(std::make_unique<int>(number * kEach + done));
      const auto outcome = co_await harassed(std::move(put), random);
      if (outcome.ok()) ++done;
    }
    while (number >= 3 && received.qsize() < std::size_t{4} * kEach) {
      const auto outcome = co_await harassed(queue.get(), random);
      if (outcome.ok()) received.put_nowait(*outcome.value());
    }
  });
  std::vector<int> items;
  while (const auto item = received.try_get()) items.push_back(*item);
  std::ranges::sort(items);
  std::vector<int> expected(std::size_t{4} * kEach);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(items, expected);
  EXPECT_TRUE(queue.empty());
}

TEST_P(Conservation, PermitsAreNeitherLostNorMade) {
  BoundedSemaphore semaphore(2);
  Lock lock;
  std::atomic<int> holders = 0;
  int guarded = 0;
  run_everywhere([&](int /*number*/, std::minstd_rand random) -> Coro<> {
    for (int done = 0; done < 100;) {
      const auto permit = co_await harassed(semaphore.acquire(), random);
      if (!permit.ok()) continue;
      EXPECT_LE(++holders, 2);
      const auto locked = co_await harassed(lock.acquire(), random);
      if (locked.ok()) {
        const int before = guarded;
        co_await yield_now();
        guarded = before + 1;
        ++done;
        lock.release();
      }
      --holders;
      semaphore.release();
    }
  });
  EXPECT_EQ(guarded, kTasks * 100);
  EXPECT_FALSE(lock.locked());
  EXPECT_THROW(semaphore.release(), std::logic_error);  // So both permits are back.
}

// Half of the consumers have no real timeout, and would hang on a lost notification.
TEST_P(Conservation, NoNotificationIsLost) {
  Condition condition;
  int tokens = 0;
  run_everywhere([&](int number, std::minstd_rand random) -> Coro<> {
    for (int done = 0; done < (number < 2 ? 400 : 200);) {
      const auto guard = co_await condition.scoped();
      if (number < 2) {
        ++tokens;
        ++done;
        condition.notify();
        continue;
      }
      auto available = condition.wait_for([&] { return tokens > 0; });
      const std::chrono::microseconds limit(number < 4 ? 1 + random() % 30 : 3'600'000'000);
      const auto outcome = co_await settle(timeout(limit, std::move(available)));
      if (!outcome.ok()) continue;
      --tokens;
      ++done;
    }
  });
  EXPECT_EQ(tokens, 0);
}

}  // namespace
}  // namespace weft::test
