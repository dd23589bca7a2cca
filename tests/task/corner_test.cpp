// Corners where two features meet, each of which once hung, lost something or freed it too early.

#include <gtest/gtest.h>

#include <atomic>
#include <coroutine>
#include <memory>
#include <thread>
#include <weft/gather.hpp>
#include <weft/parallel.hpp>
#include <weft/settle.hpp>
#include <weft/sleep.hpp>
#include <weft/wait.hpp>
#include <weft/wait_for.hpp>

#include "support/executors.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

Coro<> clean_up_slowly(bool& cleaned) {
  std::ignore = co_await settle(sleep(1h));
  co_await sleep(5ms);
  cleaned = true;
}

TEST(RingOfAwaits, EndsOnlyAfterTheOtherChildrenOfAGatherInIt) {
  for (const bool only_gathers : {false, true}) {
    const Loop loop({.virtual_time = true});
    bool cleaned = false;
    Task<> a;
    Task<> b;
    a = loop.create_task([&]() -> Coro<> {
      const auto outcome = co_await settle(gather(b, clean_up_slowly(cleaned)));
      EXPECT_TRUE(cleaned);
      co_await propagate(outcome.status());
    });
    b = loop.create_task([&]() -> Coro<> {
      if (only_gathers) co_await gather(a);
      co_await a;
    });
    loop.run(sleep(1ms));
    EXPECT_TRUE(b.cancel());
    loop.run(sleep(1s));
    EXPECT_TRUE(a.cancelled());
    EXPECT_TRUE(b.cancelled());
  }
}

struct ReadyForeigner : std::suspend_never {
  static int await_resume() noexcept { return 1; }
};

Coro<int> after_a_second(int value) {
  co_await sleep(1s);
  co_return value;
}

TEST(ForeignAwait, LetsTheVirtualClockGoOnWithinItsExpression) {
  const Loop loop({.virtual_time = true});
  EXPECT_EQ(
      loop.run([]() -> Coro<int> { co_return co_await after_a_second(co_await ReadyForeigner()); }),
      1);
}

TEST(ForeignAwait, ThatIsAlwaysReadyStillTimesOut) {
  const auto spin = []() -> Coro<> {
    for (;;) co_await ReadyForeigner();
  };
  EXPECT_THROW(Pool({.workers = 1}).run(wait_for(spin, 1ms)), TimeoutError);
}

TEST(ParallelChild, GetsItsParentsCancelOnce) {
  const Pool pool({.workers = 2});
  std::atomic<bool> computing = false;
  bool cleaned = false;
  const auto compute = [&]() -> Coro<> {
    for (;;) parallel_for(0, 1000, [&](int /*index*/) { computing = true; });
    co_return;
  };
  const auto child = [&]() -> Coro<> {
    const auto outcome = co_await settle(compute());
    EXPECT_TRUE(outcome.cancelled());
    co_await sleep(1ms);
    cleaned = true;
  };
  const Task<> parent =
      pool.create_task([&]() -> Coro<> { co_await gather(child(), after_a_second(0)); });
  while (!computing) std::this_thread::yield();
  parent.cancel();
  EXPECT_THROW(parent.get(), CancelledError);
  EXPECT_TRUE(cleaned);
}

TEST(LoopThatNobodyDrives, ClosesWhenAwaited) {
  const Loop loop;
  const Task<> sleeper = loop.create_task(sleep(1h));
  Pool({.workers = 1}).run([&]() -> Coro<> { co_await loop.aclose(); });
  EXPECT_TRUE(sleeper.cancelled());
}

TEST(LoopThatNobodyDrives, KeepsNoRiderWaiting) {
  Task<> sleeper;
  {
    const Loop host;
    const Loop rider(static_cast<const Executor&>(host));
    sleeper = rider.create_task(sleep(1h));
    EXPECT_THROW(rider.run(yield_now()), std::logic_error);
  }
  EXPECT_TRUE(sleeper.cancelled());
}

TEST(LoopDestroyedByItsOwnCallback, StillEndsItsTasks) {
  auto loop = std::make_unique<Loop>();
  const Task<> sleeper = loop->create_task(sleep(1h));
  loop->call_soon([&loop] { loop.reset(); });
  EXPECT_EQ(loop->run_once(), std::nullopt);
  EXPECT_TRUE(sleeper.cancelled());
}

TEST(WaitForAList, TakesBracesOrArgumentsOfAnyTypes) {
  const Loop loop({.virtual_time = true});
  const Task<int> first = loop.create_task(after_a_second(1));
  const Task<int> second = loop.create_task(after_a_second(2));
  const Task<> never = loop.create_task(sleep(1h));
  EXPECT_EQ(loop.run(wait({.timeout = 2s}, first, never)).pending.size(), 1U);
  EXPECT_EQ(loop.run(wait({first, second})).done.size(), 2U);
  EXPECT_EQ(loop.run(wait(first, never)).done.size(), 2U);
}

}  // namespace
}  // namespace weft::test
