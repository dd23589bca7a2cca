#include <gtest/gtest.h>

#include <memory>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

WEFT_SUITE(Cancels);

TEST_P(Cancels, GoToTheAwaitedFutureWithTheirMessage) {
  run([]() -> Coro<> {
    const Promise<> promise;
    const Task<> inner = create_task(promise.get_future(), {.eager_start = true});
    const Task<> outer = create_task(inner, {.eager_start = true});
    EXPECT_TRUE(outer.cancel("why"));
    EXPECT_TRUE(promise.get_future().cancelled());
    EXPECT_ENDS("cancelled: why", outer);
    EXPECT_TRUE(inner.cancelled() && outer.cancelled());
    EXPECT_FALSE(outer.cancel());
    EXPECT_EQ(outer.cancelling(), 1);
  });
}

TEST_P(Cancels, AreRaisedAtTheNextSuspension) {
  run([]() -> Coro<> {
    current_task().cancel("one");
    EXPECT_GIVES(1, at_once(1));
    EXPECT_ENDS("cancelled: one", yield_now());
    current_task().cancel("two");
    EXPECT_ENDS("cancelled: two", sleep(1h));
    EXPECT_EQ(current_task().cancelling(), 2);
    EXPECT_ENDS("ok", yield_now());
  });
}

TEST_P(Cancels, OverrideAValueButNotAnError) {
  const auto cancel_then = [](Coro<int> rest) -> Coro<int> {
    current_task().cancel();
    co_return co_await std::move(rest);
  };
  EXPECT_THROW(run(cancel_then(at_once(1))), CancelledError);
  EXPECT_THROW(run(cancel_then(failing("boom"))), std::runtime_error);
}

TEST_P(Cancels, PassOrdinaryHandlersAndMayBeCaught) {
  run([]() -> Coro<> {
    const auto survive = []() -> Coro<int> {
      try {
        co_await forever();
      } catch (const std::exception&) {
        ADD_FAILURE();
      } catch (const CancelledError&) {
        EXPECT_EQ(current_task().uncancel(), 0);
      }
      co_return co_await after_turns(2, 5);
    };
    const Task<int> task = create_task(survive, {.eager_start = true});
    task.cancel();
    EXPECT_GIVES(5, task);
  });
}

TEST_P(Cancels, AreWithdrawnByAsManyUncancels) {
  run([]() -> Coro<> {
    const AnyTask self = current_task();
    self.cancel();
    self.cancel();
    EXPECT_EQ(self.uncancel(), 1);
    EXPECT_EQ(self.uncancel(), 0);
    EXPECT_EQ(self.uncancel(), 0);
    EXPECT_ENDS("ok", yield_now());
    self.cancel();
    self.cancel();
    self.uncancel();
    EXPECT_ENDS("cancelled", yield_now());
  });
}

TEST(LoopCancels, KeepAnUnstartedTaskFromRunning) {
  const Loop loop;
  const auto token = std::make_shared<int>();
  auto never = [kept = token]() -> Coro<> {
    ADD_FAILURE();
    co_return;
  };
  const Task<> task = loop.create_task(moved(never));
  EXPECT_TRUE(task.cancel());
  EXPECT_FALSE(task.done());
  EXPECT_THROW(loop.run(task), CancelledError);
  EXPECT_EQ(token.use_count(), 1);
}

TEST(LoopCancels, ReplaceAResultThatHasNotBeenDelivered) {
  const Loop loop;
  const Promise<int> promise;
  const Task<int> task = loop.create_task(promise.get_future());
  loop.run_once();
  promise.set_result(1);
  EXPECT_TRUE(task.cancel());
  EXPECT_THROW(loop.run(task), CancelledError);
  EXPECT_EQ(promise.get_future().result(), 1);
}

TEST_P(Cancels, EndTasksThatAwaitEachOther) {
  run([]() -> Coro<> {
    for (const bool through_gather : {false, true}) {
      const Promise<AnyFuture> other;
      const auto await_other = [&]() -> Coro<> {
        const AnyFuture future = co_await other.get_future();
        if (through_gather) co_await gather(future, forever());
        co_await future;
      };
      const Task<> a = create_task(await_other);
      const Task<> b = create_task(a);
      other.set_result(b);
      co_await after_turns(10, 0);
      EXPECT_TRUE(a.cancel());
      EXPECT_ENDS("cancelled", a);
      std::ignore = co_await settle(b);
      EXPECT_TRUE(b.cancelled());
    }
  });
}

TEST_P(Cancels, AreNotNeededByATaskThatAwaitsItself) {
  run([]() -> Coro<> { EXPECT_ENDS("weft: a task cannot await itself", current_task()); });
}

}  // namespace
}  // namespace weft::test
