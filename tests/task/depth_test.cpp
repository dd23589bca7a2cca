// Native stack use is bounded. These fail by overflowing it.

#include <gtest/gtest.h>

#include <utility>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

class MillionDeep : public OnEachExecutor {};
INSTANTIATE_TEST_SUITE_P(On, MillionDeep, testing::Values(Kind::kLoop, Kind::kPoolOf4), name_of);

using Nest = Coro<int> (*)(int, Coro<int>);

Coro<int> nest_awaits(int depth, Coro<int> leaf) {
  if (depth == 0) co_return co_await propagate(std::move(leaf));
  co_return 1 + co_await propagate(nest_awaits(depth - 1, std::move(leaf)));
}

Coro<int> nest_gathers(int depth, Coro<int> leaf) {
  if (depth == 0) co_return co_await propagate(std::move(leaf));
  const auto [below] = co_await propagate(gather(nest_gathers(depth - 1, std::move(leaf))));
  co_return 1 + below;
}

Coro<int> nest_tasks(int depth, Coro<int> leaf) {
  if (depth == 0) co_return co_await propagate(std::move(leaf));
  Task<int> below = create_task(nest_tasks(depth - 1, std::move(leaf)), {.eager_start = true});
  co_return 1 + co_await propagate(std::move(below));
}

Coro<> complete_fail_and_cancel(Nest nest) {
  EXPECT_GIVES(kMillion, nest(kMillion, at_once(0)));
  EXPECT_ENDS("boom", nest(kMillion, failing("boom")));
  Lingerer leaf;
  const Task<int> root = create_task(nest(kMillion, leaf.run()));
  co_await leaf.started();
  root.cancel();
  EXPECT_ENDS("cancelled", root);
  EXPECT_EQ(leaf.cancels, 1);
}

TEST_P(MillionDeep, AwaitsCompleteFailAndCancel) { run(complete_fail_and_cancel(nest_awaits)); }
TEST_P(MillionDeep, GathersCompleteFailAndCancel) { run(complete_fail_and_cancel(nest_gathers)); }
TEST_P(MillionDeep, TasksCompleteFailAndCancel) { run(complete_fail_and_cancel(nest_tasks)); }

TEST_P(MillionDeep, ReadyAwaitsRunInALoop) {
  run([]() -> Coro<> {
    const Task<int> ready = create_task(at_once(1), {.eager_start = true});
    int sum = 0;
    for (int i = 0; i < kMillion; ++i) {
      sum += co_await at_once(1);
      sum += co_await ready;
    }
    EXPECT_EQ(sum, 2 * kMillion);
  });
}

/// Gives the last of a chain of futures, each set by a callback of the one before.
Future<int> chain_from(Future<int> link, const Executor& executor) {
  for (int i = 0; i < kMillion; ++i) {
    Promise<int> next;
    const Future<int> earlier = std::exchange(link, next.get_future());
    earlier.add_done_callback(
        [next = std::move(next)](const Future<int>& done) { next.set_result(done.result() + 1); },
        executor);
  }
  return link;
}

TEST_P(MillionDeep, CallbacksComplete) {
  const Promise<int> first;
  const Future<int> last = chain_from(first.get_future(), executor());
  first.set_result(0);
  EXPECT_EQ(run(last), kMillion);
}

TEST_P(MillionDeep, CallbacksAreDestroyedAfterTheirExecutor) {
  const Promise<int> first;
  const Future<int> last = chain_from(first.get_future(), executor());
  finish();
  first.set_result(0);
  EXPECT_THROW(last.result(), BrokenPromise);
}

TEST(MillionOwners, UnstartedCorosAreDestroyed) {
  const auto token = std::make_shared<int>();
  Coro<int> chain = [](std::shared_ptr<int> /*token*/) -> Coro<int> { co_return 0; }(token);
  for (int i = 0; i < kMillion; ++i) chain = nest_awaits(0, std::move(chain));
  chain = {};
  EXPECT_EQ(token.use_count(), 1);
}

TEST(MillionOwners, FuturesThatHoldFuturesAreDestroyed) {
  const auto token = std::make_shared<int>();
  const auto holding = [](auto value) -> AnyFuture {
    const Promise<decltype(value)> promise;
    promise.set_result(std::move(value));
    return promise.get_future();
  };
  AnyFuture chain = holding(token);
  for (int i = 0; i < kMillion; ++i) chain = holding(std::move(chain));
  chain = {};
  EXPECT_EQ(token.use_count(), 1);
}

}  // namespace
}  // namespace weft::test
