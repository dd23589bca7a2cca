#include <memory>
#include <weft/gather.hpp>
#include <weft/task_group.hpp>
#include <weft/timeout.hpp>
#include <weft/to_thread.hpp>

#include "compose/children.hpp"

namespace weft::test::children {
namespace {

WEFT_SUITE(Groups);

Coro<> count_one(std::atomic<int>& count) {
  co_await yield_now();
  ++count;
}

TEST_P(Groups, WaitForEveryChildAndGiveTheBodysValue) {
  std::atomic<int> count{0};
  const auto value = run(task_group([&](TaskGroup& group) -> Coro<std::unique_ptr<int>> {
    for (int i = 0; i < 10'000; ++i) group.create_task(count_one(count));
    co_return std::make_unique<int>(7);
  }));
  EXPECT_EQ(*value, 7);
  EXPECT_EQ(count, 10'000);
}

Coro<> spawn_tree(TaskGroup& group, int depth, std::atomic<int>& count) {
  ++count;
  for (int i = 0; i < 2 && depth > 0; ++i) group.create_task(spawn_tree(group, depth - 1, count));
  co_return;
}

TEST_P(Groups, TakeChildrenFromChildrenAfterTheBodyHasEnded) {
  std::atomic<int> count{0};
  run(task_group([&](TaskGroup& group) { return spawn_tree(group, 10, count); }));
  EXPECT_EQ(count, 2047);
}

TEST_P(Groups, TakeChildrenFromAPlainThread) {
  std::atomic<int> count{0};
  run(task_group([&](TaskGroup& group) -> Coro<> {
    co_await to_thread([&] {
      for (int i = 0; i < 1000; ++i) group.create_task(count_one(count));
    });
  }));
  EXPECT_EQ(count, 1000);
}

TEST_P(Groups, AFailedChildCancelsTheBodyAndItsSiblingsWhichAreAwaited) {
  Lingerer sibling;
  run([&]() -> Coro<> {
    const std::string ending = co_await ending_of(task_group([&](TaskGroup& group) -> Coro<> {
      group.create_task(sibling.run("second"));
      group.create_task(once(sibling.started, fail_with("first")));
      co_await forever();
    }));
    EXPECT_EQ(ending, "[first,second]");
    EXPECT_TRUE(sibling.ended);
    EXPECT_EQ(sibling.cancels, 1);
    EXPECT_EQ(current_task().cancelling(), 0);
    co_await yield_now();
  });
}

TEST_P(Groups, TheBodysErrorComesLastAndAfterItsChildrenHaveEnded) {
  Lingerer child;
  const std::string ending = run(ending_of(task_group([&](TaskGroup& group) -> Coro<> {
    group.create_task(child.run("child"));
    co_await child.started.wait();
    throw std::runtime_error("body");
  })));
  EXPECT_EQ(ending, "[child,body]");
}

TEST_P(Groups, ABodyThatThrowsBeforeItIsACoroutineLeavesNoChildRunning) {
  Task<int> child;
  const std::string ending = run(ending_of(task_group([&](TaskGroup& group) -> Coro<> {
    child = group.create_task(forever());
    throw std::bad_alloc();
  })));
  EXPECT_EQ(ending, "[std::bad_alloc]");
  EXPECT_TRUE(child.cancelled());
}

TEST_P(Groups, AChildThatCannotStartDoesNotHoldTheGroupOpen) {
  run(task_group([](TaskGroup& group) -> Coro<> {
    EXPECT_THROW(group.create_task(Coro<>()), InvalidStateError);
    co_return;
  }));
}

TEST_P(Groups, ACancelledChildIsNoError) {
  const int value = run(task_group([](TaskGroup& group) -> Coro<int> {
    group.create_task(forever()).cancel();
    co_return co_await group.create_task(give(3));
  }));
  EXPECT_EQ(value, 3);
}

TEST_P(Groups, RepeatedCancelsReachEachChildOnceAndWaitForIt) {
  Lingerer child(/*held=*/true);
  run([&]() -> Coro<> {
    const Task<> parent = create_task(task_group([&](TaskGroup& group) -> Coro<> {
      group.create_task(child.run());
      co_return;
    }));
    co_await child.started.wait();
    parent.cancel();
    co_await child.cleaning.wait();
    parent.cancel();
    child.may_end.set();
    const std::string ending = co_await ending_of(parent);
    EXPECT_EQ(ending, "cancelled");
    EXPECT_TRUE(child.ended);
    EXPECT_EQ(child.cancels, 1);
  });
}

TEST_P(Groups, AnOuterCancelSurvivesAnError) {
  Lingerer child;
  run([&]() -> Coro<> {
    const Task<> parent = create_task([&]() -> Coro<> {
      const std::string ending = co_await ending_of(task_group([&](TaskGroup& group) -> Coro<> {
        group.create_task(child.run("in clean-up"));
        co_return;
      }));
      EXPECT_EQ(ending, "[in clean-up]");
      EXPECT_EQ(current_task().cancelling(), 1);
      co_await forever();
    });
    co_await child.started.wait();
    parent.cancel();
    const std::string ending = co_await ending_of(parent);
    EXPECT_EQ(ending, "cancelled");
  });
}

Coro<> fail_at_two_levels() {
  const Signal go;
  std::atomic<int> waiting{0};
  const auto fail_together = [&](const char* text) -> Coro<> {
    if (++waiting == 2) go.set();
    static_cast<void>(co_await settle(go.wait()));
    throw std::runtime_error(text);
  };
  const std::string ending = co_await ending_of(task_group([&](TaskGroup& outer) -> Coro<> {
    outer.create_task(fail_together("outer"));
    const std::string inner_ending = co_await ending_of(task_group([&](TaskGroup& inner) {
      inner.create_task(fail_together("inner"));
      return forever();
    }));
    EXPECT_EQ(inner_ending, "[inner]");
    co_await propagate(forever());  // Only the outer group's cancel ends this.
  }));
  EXPECT_EQ(ending, "[outer]");
  EXPECT_EQ(current_task().cancelling(), 0);
  co_await yield_now();
}

TEST_P(Groups, NestedOnesWhoseChildrenFailTogetherKeepTheirCancelsApart) {
  for (int round = 0; round < 300; ++round) run(fail_at_two_levels());
}

TEST_P(Groups, ATimeoutWaitsForAGroupThatCleansUpSlowly) {
  Lingerer child;
  run([&]() -> Coro<> {
    const std::string ending = co_await ending_of(timeout(std::nullopt, [&](Timeout& deadline) {
      return task_group([&](TaskGroup& group) -> Coro<> {
        group.create_task(child.run());
        co_await child.started.wait();
        deadline.reschedule(now());
      });
    }));
    EXPECT_EQ(ending, "weft: timed out");
    EXPECT_TRUE(child.ended);
    EXPECT_EQ(current_task().cancelling(), 0);
  });
}

TEST_P(Groups, AChildStartedDuringTheShutdownIsRefusedOrCancelled) {
  Task<int> late;
  const std::string ending = run(ending_of(task_group([&](TaskGroup& group) -> Coro<> {
    group.create_task(fail_with("first"));
    static_cast<void>(co_await settle(forever()));
    late = group.create_task(forever());
  })));
  EXPECT_EQ(ending, serial() ? "[first,weft: the task group is shutting down]" : "[first]");
  EXPECT_TRUE(serial() ? !late : late.cancelled());
}

TEST_P(Groups, AnErrorThatRacesWithTheBodysSpawningIsTheOnlyOne) {
  for (int round = 0; round < 200; ++round) {
    const std::string ending = run(ending_of(task_group([](TaskGroup& group) -> Coro<> {
      group.create_task(fail_with("only"));
      for (int i = 0; i < 100; ++i) group.create_task(forever());
      co_return;
    })));
    ASSERT_EQ(ending, "[only]");
  }
}

TEST_P(Groups, InOneChildOfAGatherCancelNeitherItsSiblingNorItsParent) {
  const auto failing = [](TaskGroup& group) {
    group.create_task(fail_with("x"));
    return forever();
  };
  const auto [ending, value] = run(gather(ending_of(task_group(failing)), give(1)));
  EXPECT_EQ(ending, "[x]");
  EXPECT_EQ(value, 1);
}

TEST_P(Groups, KeepTheClosuresOfTheBodyAndOfChildrenAlive) {
  std::string seen;
  auto body = [&seen, outer = std::string(40, 'a')](TaskGroup& group) -> Coro<> {
    auto child = [&, inner = std::string(40, 'b')]() -> Coro<> {
      co_await yield_now();
      seen = outer + inner;
    };
    group.create_task(moved(child));
    co_return;
  };
  run(task_group(moved(body)));
  EXPECT_EQ(seen, std::string(40, 'a') + std::string(40, 'b'));
}

Coro<> nest_in_children(int depth, const Signal& bottom) {
  return task_group([depth, &bottom](TaskGroup& group) -> Coro<> {
    if (depth == 0) {
      bottom.set();
      co_await forever();
    }
    group.create_task(nest_in_children(depth - 1, bottom), {.eager_start = true});
  });
}

TEST(DeepGroups, AreCancelledInBoundedStack) {
  const Signal bottom;
  const Loop loop;
  const Task<> top = loop.create_task(nest_in_children(kDepth, bottom));
  loop.run(bottom.wait());
  top.cancel();
  EXPECT_EQ(loop.run(ending_of(top)), "cancelled");
}

Coro<int> nest_in_bodies(int depth) {
  if (depth == 0) return fail_with("deep");
  return task_group([depth](TaskGroup& /*group*/) { return nest_in_bodies(depth - 1); });
}

TEST(DeepGroups, FailAndAreDestroyedInBoundedStack) {
  EXPECT_THROW(Loop().run(nest_in_bodies(kDepth)), ExceptionGroup);
}

}  // namespace
}  // namespace weft::test::children
