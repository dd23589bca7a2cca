#include <atomic>
#include <thread>

#include "debug/programs.hpp"

namespace weft::test {
namespace {

TEST(Counters, CountATheftOfWorkThatIsStrandedBehindABusyWorker) {
  const Pool pool({.workers = 2});
  std::atomic<bool> stolen{false};
  pool.run([&]() -> Coro<> {
    current_executor().post([&] { stolen = true; });
    while (!stolen) std::this_thread::yield();
    co_return;
  });
  const PoolCounters seen = counters(pool);
  ASSERT_EQ(seen.workers.size(), 2U);
  EXPECT_GE(seen.total.steals, 1U);
  EXPECT_EQ(seen.total.steals, seen.workers[0].steals + seen.workers[1].steals);
}

TEST(Counters, QueueDepthCountsJobsFromInsideAndOutside) {
  const Pool pool({.workers = 1});
  pool.run([&]() -> Coro<> {
    for (int i = 0; i < 5; ++i) pool.post([] {});
    std::thread([&] { pool.post([] {}); }).join();
    EXPECT_EQ(counters().workers[0].queue_depth, 5U);
    EXPECT_EQ(counters().total.queue_depth, 6U);
    co_return;
  });
}

TEST(Counters, IdleWorkersSleepAndABusyOneWakesThem) {
  const Pool pool({.workers = 3});
  while (counters(pool).total.sleeps < 3) std::this_thread::yield();
  pool.run([]() -> Coro<> {
    while (counters().total.wake_ups == 0) co_await yield_now();
  });
  EXPECT_GE(counters(pool).total.wake_ups, 1U);
}

TEST(Counters, OnlyAPoolHasThem) {
  const Loop loop;
  EXPECT_THROW(static_cast<void>(counters(loop)), std::invalid_argument);
  EXPECT_THROW(simulate([]() -> Coro<PoolCounters> { co_return counters(); }),
               std::invalid_argument);
}

}  // namespace
}  // namespace weft::test
