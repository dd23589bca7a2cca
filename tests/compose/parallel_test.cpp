#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <functional>
#include <memory>
#include <string>
#include <vector>
#include <weft/fork_join.hpp>
#include <weft/parallel.hpp>
#include <weft/wait_for.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

long forked_fib(int n) {
  if (n < 2) return n;
  const auto [a, b] =
      fork_join([n] { return forked_fib(n - 1); }, [n] { return forked_fib(n - 2); });
  return a + b;
}

Coro<> compute(std::function<void()> function) { co_return function(); }

WEFT_SUITE(ParallelAlgorithms);

TEST_P(ParallelAlgorithms, ForkJoinGivesResultsInOrder) {
  run(compute([] {
    const auto [box, nothing, number] =
        fork_join([] { return std::make_unique<int>(1); }, [] {}, [] { return forked_fib(20); });
    EXPECT_EQ(std::tuple(*box, nothing, number), std::tuple(1, Void(), 6765));
  }));
}

TEST(OffAPool, PartsRunFromLeftToRight) {
  std::string order;
  fork_join([&] { order += 'a'; }, [&] { order += 'b'; }, [&] { order += 'c'; });
  parallel_for(0, 3, [&](int i) { order += std::to_string(i); });
  EXPECT_EQ(order, "abc012");
}

TEST_P(ParallelAlgorithms, ForVisitsEachItemOnce) {
  run(compute([] {
    std::vector<std::vector<int>> grid(100, std::vector<int>(scaled(2000)));
    parallel_for(grid, [](std::vector<int>& row) {
      parallel_for(0, row.size(), [&](auto i) { ++row[i]; });
    });
    for (const auto& row : grid) EXPECT_EQ(std::ranges::count(row, 1), std::ssize(row));
    parallel_for(5, 5, [](int) { ADD_FAILURE(); });
    parallel_for(5U, -5, [](auto) { ADD_FAILURE(); });
  }));
}

TEST_P(ParallelAlgorithms, ReduceKeepsTheOrderUpToTheEndsOfTheIndex) {
  run(compute([] {
    const auto text = [](int i) { return std::to_string(i) + ' '; };
    for (const int first : {INT_MIN, -500, INT_MAX - 1000}) {
      std::string expected;
      for (int i = first; i < first + 1000; ++i) expected += text(i);
      EXPECT_EQ(parallel_reduce(first, first + 1000, std::string(), text, std::plus()), expected);
    }
    EXPECT_EQ(parallel_reduce(std::vector{1, 2, 3}, 0, std::negate(), std::plus()), -6);
    const auto number = [](int i) -> double { return i; };
    const auto later = [](double left, double right) { return right == 0 ? left : right; };
    for (const int last : {1, 2, 3, 4, 5, 7, 8, 1003}) {
      EXPECT_EQ(parallel_reduce(1, last + 1, 0.0, number, std::plus()), last * (last + 1) / 2);
      EXPECT_EQ(parallel_reduce(1, last + 1, 0.0, number, later), last);
    }
  }));
}

// Without AVX, g++ aligns these to only 16 bytes, so a copy of the loop for AVX2 would crash.
TEST(ParallelLoop, TakesVectorsThatAreWiderThanTheTargets) {
  using Eight [[gnu::vector_size(32)]] = float;
  for (std::size_t size = 1; size < 20; ++size) {
    std::vector<Eight> items(size);
    parallel_for(items, [](Eight& item) { item += 1.0F; });
    EXPECT_EQ(items.back()[7], 1.0F);
  }
}

TEST_P(ParallelAlgorithms, RethrowTheLeftmostError) {
  const auto fail_from_300 = [](int i) {
    if (i >= 300) throw std::runtime_error(std::to_string(i));
  };
  for (int round = 0; round < 20; ++round) {
    EXPECT_EQ(ending(run(settle(compute([&] { parallel_for(0, 100'000, fail_from_300); })))),
              "300");
  }
}

TEST(StolenPart, SharesTheCallersTaskAndIsAwaitedAfterAFailure) {
  const ContextVar<int> variable(0);
  std::atomic<bool> started{false};
  bool ended = false;
  Pool({.workers = 2}).run(compute([&] {
    variable.set(1);
    const AnyTask caller = current_task();
    const auto left = [&] {
      spin_until(started);
      throw std::range_error("left");
    };
    const auto right = [&] {
      started = true;
      EXPECT_EQ(current_task(), caller);
      EXPECT_EQ(variable.get(), 1);
      ended = forked_fib(20) != 0;
      throw TimeoutError();
    };
    EXPECT_THROW(fork_join(left, right), std::range_error);
    EXPECT_TRUE(ended);
  }));
}

TEST(StolenPart, IsAwaitedWithoutRunningUnrelatedTasks) {
  const Pool pool({.workers = 2});
  std::atomic<bool> started{false};
  Task<int> unrelated;
  const auto right = [&] {
    started = true;
    unrelated = pool.create_task(at_once(1));
    std::this_thread::sleep_for(5ms);  // Time for the caller to do wrong, not a wait for anything.
    EXPECT_FALSE(unrelated.done());
  };
  pool.run(compute([&] { fork_join([&] { spin_until(started); }, right); }));
  EXPECT_EQ(unrelated.get(), 1);
}

TEST(EndlessComputation, NoticesACancel) {
  const auto loop = [] {
    parallel_for(0L, LONG_MAX, [](long) { static_cast<void>(current_executor()); });
  };
  const auto tree = [] { forked_fib(80); };
  for (const unsigned workers : {1U, 4U, 64U}) {
    Pool({.workers = workers}).run([&]() -> Coro<> {
      const Task<> task = create_task(compute(tree));
      task.cancel();
      EXPECT_ENDS("cancelled", task);
      EXPECT_ENDS("timeout", wait_for(compute(tree), 2ms));
      EXPECT_ENDS("timeout", wait_for(compute(loop), 2ms));
      const auto both = [&]() -> Coro<> { co_await gather(compute(tree), compute(loop)); };
      EXPECT_ENDS("timeout", wait_for(both, 2ms));
      EXPECT_ENDS("ok", yield_now());
    });
  }
}

}  // namespace
}  // namespace weft::test
