#include <gtest/gtest.h>
#include <poll.h>

#include <array>
#include <deque>
#include <memory>
#include <string>
#include <thread>
#include <weft/loop.hpp>
#include <weft/pool.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

WEFT_SUITE(Callbacks);

TEST_P(Callbacks, RunOnTheirExecutorOutsideAnyTask) {
  const Promise<bool> seen;
  executor().call_soon(
      [&] { seen.set_result(current_executor() == executor() && !current_task()); });
  EXPECT_TRUE(run(seen.get_future()));
}

TEST_P(Callbacks, NeverRunBeforeTheirTime) {
  const Promise<TimePoint> fired;
  const TimePoint start = executor().now();
  const Handle handle = executor().call_later(2ms, [&] { fired.set_result(now()); });
  EXPECT_GE(run(fired.get_future()), start + 2ms);
  EXPECT_FALSE(handle.cancel());
  EXPECT_FALSE(handle.cancelled());
}

TEST_P(Callbacks, AreDestroyedAtOnceWhenCancelled) {
  const auto token = std::make_shared<int>();
  const Handle handle = executor().call_later(1h, [token] { ADD_FAILURE(); });
  EXPECT_TRUE(handle.cancel());
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_TRUE(handle.cancelled());
  EXPECT_FALSE(handle.cancel());
}

TEST_P(Callbacks, MayBeDueInTheDistantPastOrNever) {
  const Promise<> fired;
  const Handle never = executor().call_at(kNever, [] { ADD_FAILURE(); });
  executor().call_at(TimePoint::min(), [&] { fired.set_result(); });
  run(fired.get_future());
  EXPECT_TRUE(never.cancel());
}

TEST_P(Callbacks, ThrowToTheExceptionHandler) {
  executor().post([] { throw std::runtime_error("boom"); });
  EXPECT_EQ(run(at_once(1)), 1);
  const auto reports = finish();
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(describe(reports[0].exception), "std::runtime_error: boom");
}

TEST_P(Callbacks, WakeASleepingExecutorForAnEarlierTimer) {
  const Promise<> fired;
  std::jthread other;
  run([&]() -> Coro<> {
    executor().call_later(1h, [] {});
    other = std::jthread([&] { executor().call_later(1ms, [&] { fired.set_result(); }); });
    EXPECT_ENDS("ok", fired.get_future());
  });
}

TEST(Loops, RunCallbacksLaterAndInOrder) {
  const Loop loop({.virtual_time = true});
  std::string order;
  loop.call_later(2s, [&] { order += 'f'; });
  loop.call_at(TimePoint(1s), [&] { order += 'd'; });
  loop.call_at(TimePoint(1s), [&] { order += 'e'; });
  loop.call_soon([&] {
    loop.call_soon([&] { order += 'c'; });
    order += 'a';
  });
  loop.call_soon([&] { order += 'b'; });
  loop.call_soon([&] { order += 'x'; }).cancel();
  EXPECT_EQ(order, "");
  loop.run(sleep(24h));
  EXPECT_EQ(order, "abcdef");
  EXPECT_EQ(loop.now(), TimePoint(24h));
}

TEST(Loops, OnAPoolAreSerialAndKeepEachThreadsOrder) {
  constexpr int kEach = scaled(20'000);
  struct Counts {
    int all = 0;  // Plain, so that overlapping callbacks are a race.
    std::array<int, 3> next{};
  };
  std::array<Counts, 8> counts;
  const Pool pool({.workers = 4});
  std::deque<Loop> loops;
  for (std::size_t i = 0; i < counts.size(); ++i) loops.emplace_back(pool);
  const auto feed = [&](std::size_t thread) {
    for (int i = 0; i < kEach; ++i) {
      loops[i % 8].call_soon([&mine = counts[i % 8], thread, turn = i / 8] {
        ++mine.all;
        EXPECT_EQ(mine.next[thread]++, turn);
      });
    }
  };
  {
    const std::jthread first(feed, 0);
    const std::jthread second(feed, 1);
    pool.run([&]() -> Coro<> { co_return feed(2); });
  }
  loops.clear();
  for (const Counts& each : counts) EXPECT_EQ(each.all, 3 * kEach / 8);
}

TEST(Loops, NeverYieldAtAReadyAwait) {
  Loop().run([]() -> Coro<> {
    const Task<int> ready = create_task(at_once(1), {.eager_start = true});
    const Handle other = current_executor().call_soon([] {});
    for (int i = 0; i < 10'000; ++i) co_await ready;
    EXPECT_TRUE(other.cancel());
  });
}

TEST(Loops, SayWhenTheyAreNextNeeded) {
  int wakes = 0;
  const Loop loop({.wake = [&wakes] { ++wakes; }});
  pollfd readable{.fd = loop.descriptor(), .events = POLLIN, .revents = 0};
  EXPECT_EQ(loop.run_once(), std::nullopt);
  EXPECT_EQ(poll(&readable, 1, 0), 0);

  const Task<int> task = loop.create_task(after_turns(1, 7));
  const TimePoint later = loop.now() + 1h;
  loop.call_at(later, [] {});
  EXPECT_EQ(wakes, 1);
  EXPECT_EQ(poll(&readable, 1, 0), 1);

  const std::optional<TimePoint> next = loop.run_once();
  EXPECT_LE(next.value_or(kNever), loop.now());
  EXPECT_FALSE(task.done());
  EXPECT_EQ(loop.run_once(), later);
  EXPECT_EQ(task.result(), 7);
  EXPECT_EQ(poll(&readable, 1, 0), 0) << "an event loop that watches it would spin";
}

TEST(Loops, KeepOtherTasksBetweenRuns) {
  const Loop loop({.virtual_time = true});
  const Task<> slow = loop.create_task(sleep(2s));
  loop.run(sleep(1s));
  EXPECT_FALSE(slow.done());
  loop.run(slow);
  EXPECT_EQ(loop.now(), TimePoint(2s));
}

TEST(Loops, RefuseASecondDriver) {
  const Loop loop;
  loop.run([&]() -> Coro<> {
    EXPECT_THROW(loop.run_once(), std::logic_error);
    std::jthread([&] { EXPECT_THROW(loop.run(at_once(1)), std::logic_error); }).join();
    co_return;
  });
  const Pool pool({.workers = 1});
  EXPECT_THROW(Loop(pool).run_once(), std::logic_error);
}

}  // namespace
}  // namespace weft::test
