// Nothing that is ready is left waiting, and nothing that is idle burns. Most of these fail by
// never ending.

#include <gtest/gtest.h>

#include <atomic>
#include <ctime>
#include <random>
#include <weft/fork_join.hpp>
#include <weft/loop.hpp>
#include <weft/pool.hpp>

#include "sched/worker.hpp"
#include "sched/worker_pool.hpp"
#include "support/actors.hpp"

namespace weft::test {
namespace {

class WakeUps : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Workers, WakeUps, testing::Values(1U, 2U, 8U));

TEST_P(WakeUps, AreNeverLostWhileWorkersFallAsleep) {
  const Pool pool({.workers = GetParam()});
  std::minstd_rand random(GetParam());
  for (int round = 0; round < scaled(100'000); ++round) {
    ASSERT_EQ(pool.run(at_once(round)), round);
    // Mostly within a worker's search, and now and then through its naps.
    const auto pause = std::chrono::nanoseconds(random() % (round % 256 == 0 ? 1'500'000 : 8'000));
    const TimePoint end = pool.now() + pause;
    while (pool.now() < end) {
    }
  }
}

/// Runs `stuck`, which sets something in motion and then keeps its worker until that has run.
template <class Stuck>
void expect_help_for(Stuck stuck) {
  const Pool pool({.workers = 2});
  for (int round = 0; round < 50; ++round) {
    std::atomic<bool> flag{false};
    pool.run([&] { return stuck(flag); });
    EXPECT_TRUE(flag);
  }
}

Coro<> raise_flag(std::atomic<bool>& flag) {
  flag = true;
  co_return;
}

Coro<> spin_for_flag(std::atomic<bool>& flag) {
  spin_until(flag);
  co_return;
}

TEST(BusyWorker, DoesNotStrandATaskThatItStarted) {
  expect_help_for([](std::atomic<bool>& flag) -> Coro<> {
    create_task(raise_flag(flag));
    co_await spin_for_flag(flag);
  });
}

TEST(BusyWorker, DoesNotStrandATaskThatItWoke) {
  expect_help_for([](std::atomic<bool>& flag) -> Coro<> {
    const Promise<> go;
    const auto waiter = [&]() -> Coro<> {
      co_await go.get_future();
      flag = true;
    };
    create_task(waiter, {.eager_start = true});
    go.set_result();
    spin_until(flag);
    co_return;
  });
}

TEST(BusyWorker, DoesNotStrandAChildOfAGather) {
  expect_help_for([](std::atomic<bool>& flag) -> Coro<> {
    co_await gather(spin_for_flag(flag), raise_flag(flag));
  });
}

TEST(BusyWorker, DoesNotStrandAPart) {
  expect_help_for([](std::atomic<bool>& flag) -> Coro<> {
    fork_join([&] { spin_until(flag); }, [&] { flag = true; });
    co_return;
  });
}

TEST(BusyWorker, DoesNotStrandATimer) {
  expect_help_for([](std::atomic<bool>& flag) -> Coro<> {
    current_executor().call_later(100us, [&flag] { flag = true; });
    co_await spin_for_flag(flag);
  });
}

TEST(BusyWorker, DoesNotStrandALoop) {
  expect_help_for([](std::atomic<bool>& flag) -> Coro<> {
    const Loop loop(current_executor());
    loop.call_soon([&flag] { flag = true; });
    co_await spin_for_flag(flag);
  });
}

/// Each round wakes a partner and waits for its answer.
Coro<> ping_pong(int rounds) {
  for (int i = 0; i != rounds; ++i) co_await create_task(at_once(i));
}

TEST(PingPong, SeldomWakesAnotherWorker) {
  const Pool pool({.workers = 2});
  constexpr int kRounds = scaled(200'000);
  pool.run(ping_pong(kRounds));
  std::uint64_t wake_ups = 0;
  for (const auto& worker : static_cast<detail::WorkerPool&>(pool.scheduler()).team()) {
    wake_ups += worker->tallies.wake_ups.get();
  }
  // A sanitizer makes each step so slow that stealing it pays.
  EXPECT_LT(wake_ups, kSanitized ? kRounds : kRounds / 20);
}

class OneWorker : public testing::Test {
 protected:
  void expect_others_to_run() {
    EXPECT_EQ(pool.run(at_once(1)), 1);
    pool.run(sleep(1ms));
    EXPECT_EQ(Loop(pool).run(after_turns(3, 2)), 2);
  }

  Pool pool{{.workers = 1}};
};

void post_again() { current_executor().post(&post_again); }

TEST_F(OneWorker, IsNotStarvedByAPingPongPair) {
  pool.create_task(ping_pong(-1));
  expect_others_to_run();
}

TEST_F(OneWorker, IsNotStarvedByAwaitsThatAreAlwaysReady) {
  pool.create_task([]() -> Coro<> {
    const Promise<> promise;
    promise.set_result();
    for (const Future<> ready = promise.get_future();;) co_await ready;
  });
  expect_others_to_run();
}

TEST_F(OneWorker, IsNotStarvedByACallbackThatPostsItself) {
  pool.post(&post_again);
  expect_others_to_run();
}

TEST_F(OneWorker, IsNotStarvedByATreeOfGathers) {
  pool.create_task(fib(80));
  expect_others_to_run();
}

TEST_F(OneWorker, IsNotStarvedByABusyLoop) {
  const Loop busy(pool);
  busy.post(&post_again);
  expect_others_to_run();
}

/// The processor time that the process uses during `action`, as a share of the time that passes.
template <class Action>
double load_during(Action action) {
  const TimePoint start = TimePoint::clock::now();
  const std::clock_t used = std::clock();
  action();
  const std::chrono::duration<double> passed = TimePoint::clock::now() - start;
  return static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC / passed.count();
}

class IdleWorkers : public testing::Test {
 protected:
  IdleWorkers() { pool.run(fib(10)); }
  Pool pool{{.workers = 8}};
};

TEST_F(IdleWorkers, SleepWhenThereIsNoTask) {
  EXPECT_LT(load_during([] { std::this_thread::sleep_for(200ms); }), 0.05);
}

TEST_F(IdleWorkers, SleepBesideABlockedTask) {
  const auto blocked = []() -> Coro<> {
    std::this_thread::sleep_for(200ms);
    co_await sleep(100ms);
  };
  EXPECT_LT(load_during([&] { pool.run(blocked); }), 0.05);
}

TEST_F(IdleWorkers, SleepBetweenTicks) {
  const auto tick = []() -> Coro<> {
    for (int i = 0; i < 200; ++i) co_await sleep(1ms);
  };
  EXPECT_LT(load_during([&] { pool.run(tick); }), kSanitized ? 0.5 : 0.2);
}

}  // namespace
}  // namespace weft::test
