#include <gtest/gtest.h>

#include <vector>
#include <weft/queue.hpp>
#include <weft/timeout.hpp>
#include <weft/wait.hpp>
#include <weft/wait_for.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

WEFT_SUITE(Timeouts);

TEST_P(Timeouts, PassOnWhatEndsInTime) {
  run([]() -> Coro<> {
    EXPECT_GIVES(1, wait_for(after_turns(2, 1), 1h));
    EXPECT_GIVES(2, wait_for(after_turns(2, 2), std::nullopt));
    EXPECT_GIVES(3, timeout(std::chrono::hours::max(), after_turns(2, 3)));
    EXPECT_GIVES(4, timeout_at(std::nullopt, after_turns(2, 4)));
    EXPECT_ENDS("boom", timeout(1h, failing("boom")));
  });
}

TEST_P(Timeouts, OfZeroTakeNothing) {
  run([]() -> Coro<> {
    Queue<int> items;
    items.put_nowait(1);
    for (int i = 0; i < 1000; ++i) EXPECT_ENDS("timeout", wait_for(items.get(), 0s));
    EXPECT_GIVES(1, items.get());
  });
}

TEST_P(Timeouts, WaitForTheBodyToCleanUp) {
  run([]() -> Coro<> {
    Lingerer body;
    EXPECT_ENDS("timeout", wait_for(body.run(), 1ms));
    EXPECT_TRUE(body.cleaned_up);
    Lingerer clumsy;
    EXPECT_ENDS("boom", timeout_at(TimePoint::min(), clumsy.run("boom")));
    Lingerer child;
    const auto parent = [&](Timeout& deadline) -> Coro<> {
      const auto expire = [&]() -> Coro<> {
        co_await child.started();
        deadline.reschedule(now());
      };
      co_await gather(child.run(), expire());
    };
    EXPECT_ENDS("timeout", timeout(1h, parent));
    EXPECT_TRUE(child.cleaned_up);
    EXPECT_EQ(current_task().cancelling(), 0);
  });
}

TEST_P(Timeouts, OfZeroOrLessStartNothingAndTakeWhatIsDone) {
  run([]() -> Coro<> {
    EXPECT_ENDS("timeout", wait_for(failing("started"), 0s));
    EXPECT_ENDS("timeout", wait_for(failing("started"), -1s));
    EXPECT_GIVES(1, wait_for(create_task(at_once(1), {.eager_start = true}), 0s));
    const Task<int> pending = create_task(forever());
    EXPECT_ENDS("timeout", wait_for(pending, 0s));
    EXPECT_TRUE(pending.cancelled());
  });
}

TEST_P(Timeouts, CanBeRescheduledUntilTheyExpire) {
  const auto body = [](Timeout& deadline) -> Coro<> {
    EXPECT_EQ(deadline.when(), std::nullopt);
    const TimePoint later = now() + 1h;
    deadline.reschedule(later);
    EXPECT_EQ(deadline.when(), later);
    deadline.reschedule(std::nullopt);
    EXPECT_FALSE(deadline.when() || deadline.expired());
    deadline.reschedule(now() + 1ms);
    Outcome<int> outcome = co_await settle(forever());
    EXPECT_TRUE(deadline.expired());
    EXPECT_THROW(deadline.reschedule(later), InvalidStateError);
    co_await propagate(std::move(outcome));
  };
  EXPECT_THROW(run(timeout(std::nullopt, body)), TimeoutError);
}

TEST_P(Timeouts, ClaimOnlyTheirOwnCancel) {
  run([]() -> Coro<> {
    const auto inner = []() -> Coro<> {
      EXPECT_ENDS("cancelled", timeout(1h, forever()));
      throw CancelledError();
    };
    EXPECT_ENDS("timeout", timeout(1ms, inner));
    EXPECT_EQ(current_task().cancelling(), 0);

    const auto cancelled_while_cleaning_up = []() -> Coro<> {
      std::ignore = co_await settle(forever());
      current_task().cancel();
      co_await forever();
    };
    EXPECT_ENDS("cancelled", timeout(1ms, cancelled_while_cleaning_up));
    EXPECT_EQ(current_task().cancelling(), 1);
  });
}

TEST_P(Timeouts, NeverSwallowACancelThatComesWithTheResult) {
  run([]() -> Coro<> {
    for (int round = 0; round < 200; ++round) {
      const Promise<int> promise;
      const auto wait_and_go_on = [&]() -> Coro<> {
        co_await wait_for(promise.get_future(), 1h);
        co_await forever();
      };
      const Task<> waiter = create_task(wait_and_go_on, {.eager_start = true});
      if (round % 2 == 0) promise.set_result(1);
      EXPECT_TRUE(waiter.cancel());
      promise.set_result(1);
      EXPECT_ENDS("cancelled", waiter);
    }
  });
}

TEST_P(Timeouts, LeaveNoCancelBehindWhenTheyRaceWithTheResult) {
  run([]() -> Coro<> {
    for (int round = 0; round < 300; ++round) {
      const auto outcome =
          co_await settle(wait_for(gather(sleep(20us), fib(round % 6)), 1ns + round * 300ns));
      EXPECT_TRUE(outcome.ok() || ending(outcome) == "timeout") << ending(outcome);
      EXPECT_EQ(current_task().cancelling(), 0);
      EXPECT_ENDS("ok", yield_now());
    }
  });
}

TEST(PoolTimeouts, FireUnderATreeOfGathers) {
  for (const unsigned workers : {1U, 4U}) {
    EXPECT_THROW(Pool({.workers = workers}).run(wait_for(fib(80), 10ms)), TimeoutError);
  }
}

TEST(PoolTimeouts, ReachALoneTaskWhoseAwaitsAreAlwaysReady) {
  const Promise<> promise;
  promise.set_result();
  const auto never_wait = [&promise]() -> Coro<> {
    for (const Future<> ready = promise.get_future();;) co_await ready;
  };
  EXPECT_THROW(Pool({.workers = 1}).run(wait_for(never_wait, 1ms)), TimeoutError);
}

WEFT_SUITE(Waits);

using IntTasks = std::vector<Task<int>>;

TEST_P(Waits, SortFuturesOnceTheirConditionHolds) {
  run([]() -> Coro<> {
    const Promise<> go;
    const IntTasks tasks{create_task(forever()), create_task(fail_after(go.get_future(), "boom")),
                         create_task(after_turns(2, 1))};
    const auto first = co_await wait(tasks, {.return_when = ReturnWhen::kFirstCompleted});
    EXPECT_EQ(first.done, IntTasks{tasks[2]});
    EXPECT_EQ(first.pending, (IntTasks{tasks[0], tasks[1]}));

    current_executor().call_later(1ms, [&go] { go.set_result(); });
    const auto failed = co_await wait(tasks, {.return_when = ReturnWhen::kFirstException});
    EXPECT_EQ(failed.pending, IntTasks{tasks[0]});

    const auto timed = co_await wait(tasks, {.timeout = 1ms});
    EXPECT_EQ(timed.pending, IntTasks{tasks[0]});
    EXPECT_TRUE(tasks[0].cancel());
    const auto all = co_await wait(tasks);
    EXPECT_EQ(all.done, tasks);
  });
  EXPECT_EQ(finish().size(), 1U) << "wait retrieves no exception";
}

TEST_P(Waits, LeaveTheFuturesAloneWhenCancelled) {
  run([]() -> Coro<> {
    const IntTasks tasks{create_task(forever())};
    const auto waiter = create_task(wait(tasks), {.eager_start = true});
    waiter.cancel();
    EXPECT_ENDS("cancelled", waiter);
    EXPECT_EQ(tasks[0].cancelling(), 0);
  });
}

TEST_P(Waits, ListARepeatOnceAndRefuseNothing) {
  const Task<int> task = executor().create_task(at_once(1));
  EXPECT_EQ(run(wait(IntTasks{task, task})).done, IntTasks{task});
  EXPECT_THROW(run(wait(IntTasks())), std::invalid_argument);
}

}  // namespace
}  // namespace weft::test
