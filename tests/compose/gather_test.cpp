#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <random>
#include <ranges>
#include <vector>
#include <weft/shield.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

WEFT_SUITE(Gathers);

Coro<std::unique_ptr<int>> boxed(int value) { co_return std::make_unique<int>(value); }

TEST_P(Gathers, GiveResultsInArgumentOrder) {
  run([]() -> Coro<> {
    EXPECT_GIVES(std::tuple(1, 2, 3), gather(after_turns(3, 1), at_once(2), after_turns(1, 3)));
    EXPECT_GIVES(std::tuple(), gather());
    EXPECT_GIVES(987, fib(16));
    const Task<int> task = create_task(after_turns(2, 4));
    const auto [nothing, box, first, again, nested] =
        co_await gather(sleep(1ms), boxed(5), task, task, gather([] { return at_once(6); }));
    EXPECT_EQ(std::tuple(nothing, *box, first, again, nested),
              std::tuple(Void(), 5, 4, 4, std::tuple(6)));
  });
}

TEST_P(Gathers, TakeARangeOfAnyWidth) {
  run([]() -> Coro<> {
    for (const int width : {0, 1, 16, 17, 2000}) {
      std::vector<int> expected(width);
      std::iota(expected.begin(), expected.end(), 0);
      const auto child = [](int i) { return after_turns(i % 7 == 3 ? 1 : 0, i); };
      EXPECT_GIVES(expected, gather(expected | std::views::transform(child)));
      std::vector<Task<int>> tasks;
      for (const int i : expected) tasks.push_back(create_task(child(i)));
      EXPECT_GIVES(expected, gather(tasks));
    }
  });
}

TEST_P(Gathers, StartWhenAwaitedOrMadeAFuture) {
  run([]() -> Coro<> {
    Lingerer lingerer;
    auto lazy = gather(lingerer.run());
    co_await after_turns(3, 0);
    EXPECT_FALSE(lingerer.started().done());
    const auto future = ensure_future(std::move(lazy));
    co_await lingerer.started();
    EXPECT_TRUE(future.cancel());
    EXPECT_ENDS("cancelled", future);
    EXPECT_TRUE(lingerer.cleaned_up);
    EXPECT_FALSE(future.cancel());
  });
}

TEST_P(Gathers, MakeEachChildItsOwnTask) {
  run([]() -> Coro<> {
    const auto whose = [](int turns) -> Coro<AnyTask> {
      const AnyTask self = current_task();
      co_await after_turns(turns, 0);
      EXPECT_EQ(current_task(), self);
      co_return self;
    };
    const auto [a, b] = co_await gather(whose(0), whose(1));
    EXPECT_TRUE(a != b && a != current_task() && b != current_task());
    EXPECT_TRUE(a.done() && b.done());
    EXPECT_FALSE(a.exception() || b.cancel());
  });
}

TEST_P(Gathers, CancelAndAwaitTheRestBeforeGivingAFailure) {
  run([]() -> Coro<> {
    Lingerer sibling;
    EXPECT_ENDS("boom", gather(sibling.run(), fail_after(sibling.started(), "boom"), forever()));
    EXPECT_TRUE(sibling.cleaned_up);
    EXPECT_EQ(sibling.cancels, 1);
    EXPECT_EQ(current_task().cancelling(), 0);
    EXPECT_ENDS("first", gather(failing("first"), forever()));
  });
}

TEST_P(Gathers, AreCancelledByACancelledChildAndReportALaterError) {
  run([]() -> Coro<> {
    Lingerer sibling;
    const auto quit = [&]() -> Coro<> {
      co_await sibling.started();
      current_task().cancel();
    };
    EXPECT_ENDS("cancelled", gather(sibling.run("later"), quit()));
  });
  const auto reports = finish();
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(describe(reports[0].exception), "std::runtime_error: later");
}

TEST_P(Gathers, WithReturnExceptionsCancelNothing) {
  run([]() -> Coro<> {
    const auto quit = []() -> Coro<> {
      current_task().cancel();
      co_await forever();
    };
    const auto [error, cancel, value] =
        co_await gather(return_exceptions, failing("boom"), quit(), after_turns(5, 1));
    EXPECT_EQ(ending(error), "boom");
    EXPECT_EQ(ending(cancel), "cancelled");
    EXPECT_EQ(value.value(), 1);
    const std::vector tasks{create_task(failing("task")), create_task(after_turns(5, 2))};
    const auto outcomes = co_await gather(return_exceptions, tasks);
    EXPECT_EQ(ending(outcomes.at(0)), "task");
    EXPECT_EQ(outcomes.at(1).value(), 2);
  });
}

TEST_P(Gathers, WithKeepRunningGiveAFailureAtOnce) {
  run([]() -> Coro<> {
    const Promise<int> promise;
    const Task<int> other = create_task(promise.get_future());
    EXPECT_ENDS("boom", gather(keep_running, other, failing("boom")));
    promise.set_result(3);
    EXPECT_GIVES(std::tuple(3, 4), gather(keep_running, other, at_once(4)));
  });
}

template <class... Mode>
Coro<> cancel_three_children(Mode... mode) {
  std::array<Lingerer, 3> children;
  const auto inner = [&]() -> Coro<> { co_await gather(children[1].run(), children[2].run()); };
  const auto task = create_task(gather(mode..., children[0].run(), inner()));
  for (const Lingerer& child : children) co_await child.started();
  EXPECT_TRUE(task.cancel());
  EXPECT_ENDS("cancelled", task);
  for (const Lingerer& child : children) EXPECT_EQ(child.cancels, 1);
}

TEST_P(Gathers, PassACancelToEachChildOnceAndWait) {
  run(cancel_three_children());
  run(cancel_three_children(return_exceptions));
}

TEST_P(Gathers, DoNotLoseACancelThatIsPendingAtTheirStart) {
  run([]() -> Coro<> {
    current_task().cancel();
    EXPECT_ENDS("cancelled", gather(at_once(1), at_once(2)));
  });
}

TEST_P(Gathers, AlwaysStartAShieldedArgument) {
  run([]() -> Coro<> {
    const Promise<> ran;
    const auto note = [&ran]() -> Coro<> {
      ran.set_result();
      co_return;
    };
    EXPECT_ENDS("boom", gather(failing("boom"), shield(note)));
    co_await ran.get_future();
  });
}

TEST(RunningTree, StopsWhenCancelledOrWhenASiblingFails) {
  for (const unsigned workers : {1U, 4U, 64U}) {
    const Pool pool({.workers = workers});
    const Task<long> tree = pool.create_task(fib(80));
    pool.run(sleep(2ms));
    EXPECT_TRUE(tree.cancel());
    EXPECT_THROW(tree.get(), CancelledError);
    const auto fail_soon = []() -> Coro<int> {
      co_await sleep(2ms);
      throw std::runtime_error("boom");
    };
    EXPECT_THROW(pool.run([&]() -> Coro<> { co_await gather(fail_soon(), fib(80)); }),
                 std::runtime_error);
  }
}

/// A tree that mixes every way for a child to start and to end. Gives the number of its leaves.
Coro<int> ragged_tree(unsigned seed, int depth, bool may_fail, std::shared_ptr<int> token) {
  std::mt19937 random(seed);
  const auto choice = random() % 16;
  if (choice == 0) co_await propagate(yield_now());
  if (choice == 1) co_await propagate(sleep(10us));
  if (choice == 2) static_cast<void>(current_task());
  if (may_fail && random() % 64 == 0) throw CancelledError();
  if (depth == 0) co_return 1;
  std::vector<Coro<int>> children;
  for (int i = 0; i < (depth == 2 ? 18 : 3); ++i) {
    children.push_back(ragged_tree(random(), depth - 1, may_fail, token));
  }
  std::vector<int> counts;
  if (choice == 3) {
    counts = co_await propagate(ensure_future(gather(std::move(children))));
  } else {
    counts = co_await propagate(gather(std::move(children)));
  }
  co_return std::reduce(counts.begin(), counts.end());
}

TEST_P(Gathers, LeaveNoChildBehindHoweverATreeEnds) {
  run([]() -> Coro<> {
    const auto token = std::make_shared<int>();
    for (int seed = 0; seed < scaled(120); ++seed) {
      const bool may_fail = seed % 3 == 1;
      const Task<int> tree = create_task(ragged_tree(seed, 3, may_fail, token));
      co_await sleep(seed * 5us);
      const bool cancelled = seed % 3 == 2 && tree.cancel();
      const Outcome<int> outcome = co_await settle(tree);
      EXPECT_EQ(token.use_count(), 1) << seed;
      EXPECT_TRUE(may_fail || outcome.cancelled() == cancelled) << seed;
      EXPECT_TRUE(outcome.cancelled() || outcome.value() == 3 * 18 * 3) << seed;
    }
  });
}

}  // namespace
}  // namespace weft::test
