#include <array>
#include <functional>
#include <weft/as_completed.hpp>
#include <weft/gather.hpp>

#include "compose/children.hpp"

namespace weft::test::children {
namespace {

WEFT_SUITE(Completions);

TEST_P(Completions, GiveEachFutureOnceAsItFinishes) {
  run([]() -> Coro<> {
    const std::array<Promise<int>, 2> promises;
    const std::array futures{promises[0].get_future(), promises[1].get_future(),
                             promises[0].get_future()};
    const auto order = as_completed(futures);
    for (const int i : {1, 0}) {
      promises[i].set_result(i);
      const auto done = co_await order.next();
      EXPECT_EQ(done, futures[i]);
    }
    const auto end = co_await order.next();
    EXPECT_FALSE(end);
  });
}

TEST_P(Completions, LoseNoFutureToAStepThatIsCancelled) {
  run([]() -> Coro<> {
    const Promise<int> promise;
    const std::array futures{promise.get_future()};
    const auto order = as_completed(futures);
    const Task<std::optional<Future<int>>> step = create_task(order.next(), {.eager_start = true});
    step.cancel();
    static_cast<void>(co_await settle(step));
    promise.set_result(1);
    const auto done = co_await order.next();
    EXPECT_EQ(done, futures[0]);
  });
}

TEST_P(Completions, GiveAFailureAsAFuture) {
  run([]() -> Coro<> {
    const auto order = as_completed(std::array{fail_with("x")});
    const Task<int> done = (co_await order.next()).value_or(Task<int>());
    EXPECT_EQ(text_of(done.exception()), "x");
  });
}

TEST_P(Completions, TimeOutOnceForEachPendingFutureAndLeaveItAlone) {
  run([]() -> Coro<> {
    const Promise<int> promise;
    const std::array futures{promise.get_future()};
    const auto order = as_completed(futures, {.timeout = std::chrono::milliseconds(1)});
    const std::string ending = co_await ending_of(order.next());
    EXPECT_EQ(ending, "weft: timed out");
    EXPECT_TRUE(promise.set_result(1));
    const auto end = co_await order.next();
    EXPECT_FALSE(end);
  });
}

Coro<long> sum_of(AsCompleted<Task<int>> order) {
  long sum = 0;
  while (const auto done = co_await order.next()) sum += done->result();
  co_return sum;
}

TEST_P(Completions, AreSharedOutAmongSeveralReaders) {
  const auto [a, b, c] = run([] {
    std::vector<std::function<Coro<int>()>> calls;
    for (int i = 1; i <= 5000; ++i) {
      calls.emplace_back([boxed = std::make_shared<int>(i)]() -> Coro<int> {
        co_await yield_now();
        co_return *boxed;
      });
    }
    const auto order = as_completed(std::move(calls));
    return gather(sum_of(order), sum_of(order), sum_of(order));
  });
  EXPECT_EQ(a + b + c, 5000L * 5001 / 2);
}

TEST_P(Completions, AFutureMayOutliveThem) {
  const Promise<int> promise;
  run([&]() -> Coro<> {
    static_cast<void>(as_completed(std::array{promise.get_future()}));
    co_return;
  });
  EXPECT_TRUE(finish().empty());
  EXPECT_TRUE(promise.set_result(1));
}

TEST(CompletionsOnALoop, CancelWhatHasStartedIfOneCannotStart) {
  Loop().run([]() -> Coro<> {
    EXPECT_THROW(static_cast<void>(as_completed(std::array{forever(), Coro<int>()})),
                 InvalidStateError);
    co_await yield_now();
    EXPECT_EQ(all_tasks().size(), 1U);
  });
}

}  // namespace
}  // namespace weft::test::children
