#include <gtest/gtest.h>

#include <coroutine>
#include <memory>
#include <string>
#include <thread>
#include <vector>
#include <weft/run.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

WEFT_SUITE(Coros);

Coro<> keep(std::shared_ptr<int> token) {
  const std::shared_ptr<int> local = token;  // NOLINT(*-copy-initialization): a second owner.
  co_await yield_now();
  ++*local;
}

TEST(UnstartedCoro, RunsNothingAndFreesItsParameters) {
  const auto token = std::make_shared<int>(0);
  {
    const Coro<> coro = keep(token);
    EXPECT_EQ(token.use_count(), 2);
  }
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_EQ(*token, 0);
}

TEST_P(Coros, RunInsideTheAwaitingTask) {
  run([]() -> Coro<> {
    const auto whose = []() -> Coro<AnyTask> { co_return current_task(); };
    EXPECT_GIVES(current_task(), whose());
    EXPECT_GIVES(2, after_turns(3, 2));
    EXPECT_ENDS("boom", failing("boom"));
  });
}

TEST_P(Coros, AreDestroyedBeforeTheirAwaiterResumes) {
  run([]() -> Coro<> {
    const auto token = std::make_shared<int>(0);
    co_await keep(token);
    EXPECT_EQ(token.use_count(), 1);
    const Task<> task = create_task(keep(token));
    co_await task;
    EXPECT_EQ(token.use_count(), 1);
    auto callable = [kept = token] { return keep(kept); };
    const Task<> called = create_task(moved(callable));
    co_await called;
    EXPECT_EQ(token.use_count(), 1);
    EXPECT_EQ(*token, 3);
  });
}

TEST_P(Coros, AreRefusedWhenEmpty) {
  run([]() -> Coro<> {
    Coro<int> coro = at_once(1);
    co_await std::move(coro);
    EXPECT_FALSE(coro);  // NOLINT(bugprone-use-after-move)
    EXPECT_THROW(co_await Coro<int>(), InvalidStateError);
    EXPECT_THROW(create_task(Coro<int>()), InvalidStateError);
  });
}

TEST_P(Coros, GiveMoveOnlyAndOverAlignedResults) {
  struct alignas(64) Line {
    int value;
  };
  EXPECT_EQ(*run([]() -> Coro<std::unique_ptr<int>> { co_return std::make_unique<int>(4); }), 4);
  EXPECT_EQ(run([]() -> Coro<Line> { co_return Line{5}; }).value, 5);
}

Coro<> pass_on(Coro<int> inner, std::shared_ptr<int> /*token*/) {
  try {
    co_await propagate(std::move(inner));
  } catch (...) {
    ADD_FAILURE() << "propagate threw";
  }
}

TEST_P(Coros, PropagateRunsDestructorsButNoHandlers) {
  run([]() -> Coro<> {
    const auto token = std::make_shared<int>();
    const auto fails_later = []() -> Coro<int> {
      co_await yield_now();
      throw std::runtime_error("later");
    };
    EXPECT_ENDS("now", pass_on(failing("now"), token));
    EXPECT_ENDS("later", pass_on(fails_later(), token));
    EXPECT_ENDS("ok", pass_on(at_once(1), token));
    EXPECT_EQ(token.use_count(), 1);
  });
}

TEST(Outcomes, HoldAValueAnExceptionOrACancellation) {
  const Outcome<int> value(3);
  EXPECT_TRUE(value.ok() && value.status().ok() && !value.exception());
  EXPECT_EQ(value.value(), 3);

  const auto error = Outcome<int>::from_exception(std::make_exception_ptr(TimeoutError()));
  EXPECT_FALSE(error.ok() || error.cancelled());
  EXPECT_THROW(error.value(), TimeoutError);

  const auto cancel = Outcome<int>::from_exception(std::make_exception_ptr(CancelledError("why")));
  EXPECT_TRUE(cancel.cancelled());
  EXPECT_EQ(ending(cancel.status()), "cancelled: why");
  EXPECT_THROW(static_cast<void>(Outcome<>::from_exception(nullptr)), std::invalid_argument);
}

TEST(Errors, DescribeThemselves) {
  static_assert(!std::is_base_of_v<std::exception, CancelledError>);
  const ExceptionGroup group(
      {std::make_exception_ptr(std::range_error("a")), std::make_exception_ptr(7)});
  EXPECT_EQ(group.exceptions().size(), 2U);
  EXPECT_STREQ(group.what(), "2 errors: std::range_error: a; int");
}

/// Another library's awaitable, which resumes its caller on a thread of its own when told to.
struct OnOtherThread {
  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> handle) const {
    *thread = std::jthread([handle, signal = go] {
      signal->get();
      handle.resume();
    });
  }
  int await_resume() const { return 9; }

  std::jthread* thread;
  const Future<>* go;
};

TEST_P(Coros, ComeBackFromAForeignAwaitable) {
  const Promise<> promise;
  const Future<> go = promise.get_future();
  promise.set_result();
  std::jthread first;
  std::jthread second;
  run([&]() -> Coro<> {
    EXPECT_GIVES(9, OnOtherThread{&first, &go});
    EXPECT_EQ(current_executor(), executor());
    EXPECT_GIVES(9, ensure_future(OnOtherThread{&second, &go}));
    co_await std::suspend_never();
  });
}

TEST_P(Coros, GetACancelOnlyWhenAForeignAwaitableEnds) {
  const Promise<> promise;
  const Future<> go = promise.get_future();
  std::jthread thread;
  run([&]() -> Coro<> {
    const Task<int> task = create_task(OnOtherThread{&thread, &go}, {.eager_start = true});
    EXPECT_TRUE(task.cancel());
    co_await after_turns(5, 0);
    EXPECT_FALSE(task.done());
    promise.set_result();
    EXPECT_ENDS("cancelled", task);
  });
}

/// Moves to another thread at each step, and reads per-thread state on both sides of the move.
Coro<> hop(const Executor& home) {
  const AnyTask self = current_task();
  for (int i = 0; i < 200; ++i) {
    co_await sleep(i % 2 * 20us);
    EXPECT_EQ(current_task(), self);
    EXPECT_EQ(current_executor(), home);
    EXPECT_GIVES(5, fib(5));
  }
}

TEST(MovingCoro, SeesTheStateOfTheThreadThatResumesIt) {
  const Loop loop;
  const Task<> task = loop.create_task(hop(loop));
  // Both threads are alive at once, so their thread_local objects have different addresses.
  while (!task.done()) {
    loop.run_once();
    std::jthread([&] { loop.run_once(); }).join();
  }
  task.result();
  const Pool pool({.workers = 4});
  pool.run(gather(hop(pool), hop(pool), hop(pool), hop(pool)));
}

TEST(RunFunction, GivesTheResultAfterCancellingWhatIsLeft) {
  Lingerer left;
  const auto leave = [&]() -> Coro<int> {
    create_task(left.run());
    co_await left.started();
    co_return 3;
  };
  EXPECT_EQ(weft::run(leave, {.workers = 2}), 3);
  EXPECT_TRUE(left.cleaned_up);
  EXPECT_THROW(weft::run(failing("boom")), std::runtime_error);
}

}  // namespace
}  // namespace weft::test
