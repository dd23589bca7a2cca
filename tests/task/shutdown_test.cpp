#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <optional>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

WEFT_SUITE(Shutdowns);

TEST_P(Shutdowns, CancelTasksAndWaitForThem) {
  Lingerer lingerer;
  const Promise<> unset;
  const Task<> waiter = executor().create_task(unset.get_future());
  const Task<int> slow = executor().create_task(lingerer.run());
  const Task<int> parent = executor().create_task(slow);
  run(lingerer.started());
  finish();
  EXPECT_TRUE(waiter.cancelled() && slow.cancelled() && parent.cancelled());
  EXPECT_TRUE(lingerer.cleaned_up);
}

TEST_P(Shutdowns, CancelTasksThatCleanUpStarts) {
  Task<int> late;
  run([&]() -> Coro<> {
    const auto restart = [&late]() -> Coro<> {
      std::ignore = co_await settle(forever());
      late = create_task(forever());
    };
    create_task(restart, {.eager_start = true});
    co_return;
  });
  finish();
  EXPECT_TRUE(late.cancelled());
}

TEST_P(Shutdowns, LeaveHandlesThatRefuseWork) {
  const Executor gone = executor();
  const auto token = std::make_shared<int>();
  const auto never = [token] { ADD_FAILURE(); };
  const Promise<int> promise;
  promise.get_future().add_done_callback(never, gone);
  const Handle timer = gone.call_later(1h, never);
  finish();

  EXPECT_TRUE(timer.cancelled());
  EXPECT_FALSE(timer.cancel());
  EXPECT_TRUE(promise.set_result(1));
  EXPECT_TRUE(gone.call_soon(never).cancelled());
  EXPECT_TRUE(gone.call_later(1ms, never).cancelled());
  EXPECT_TRUE(gone.create_task(at_once(1)).cancelled());
  EXPECT_TRUE(Loop(gone).create_task(at_once(1)).cancelled());
  EXPECT_TRUE(all_tasks(gone).empty());
  EXPECT_EQ(token.use_count(), 2);
}

TEST_P(Shutdowns, RefuseWorkFromTheDestructorsThatTheyRun) {
  Task<int> task;
  Handle handle;
  std::shared_ptr<void> submits(nullptr, [&, target = executor()](void* /*unused*/) {
    task = target.create_task(at_once(1));
    handle = target.post([] {});
  });
  executor().call_later(1h, [owned = std::move(submits)] {});
  finish();
  EXPECT_TRUE(task.cancelled() && handle.cancelled());
}

/// A task swallows the cancel, and ends only when the report has named it.
template <class Owner>
void expect_slow_shutdown_to_be_named() {
  const Promise<std::string> named;
  const auto stubborn = [&]() -> Coro<> {
    std::ignore = co_await settle(forever());
    co_await named.get_future();
  };
  {
    const Owner owner;
    owner.set_exception_handler(
        [&](const ExceptionReport& report) { named.set_result(report.message); });
    owner.run([&]() -> Coro<> {
      create_task(stubborn, {.name = "mule", .eager_start = true});
      co_return;
    });
  }
  EXPECT_EQ(named.get_future().result(), "shutdown is still waiting for mule");
}

TEST(SlowShutdown, NamesTheTasksThatItWaitsFor) {
  const std::jthread meanwhile(expect_slow_shutdown_to_be_named<Pool>);
  expect_slow_shutdown_to_be_named<Loop>();
}

TEST(PoolShutdown, WaitsForABlockingJobAndRunsQueuedCallbacks) {
  const Promise<> started;
  std::atomic<bool> release{false};
  int ran = 0;
  std::optional<Pool> pool(std::in_place, PoolOptions{.workers = 1});
  const Executor handle = *pool;
  pool->post([&] {
    started.set_result();
    spin_until(release);
    ++ran;
  });
  pool->post([&] { ++ran; });
  started.get_future().get();
  const std::jthread releaser([&] {
    while (!handle.post([] {}).cancelled()) std::this_thread::yield();
    release = true;
  });
  pool.reset();
  EXPECT_EQ(ran, 2);
}

TEST(PoolShutdown, EndsTheLoopsThatRideIt) {
  Lingerer lingerer;
  auto pool = std::make_unique<Pool>();
  const Loop loop(*pool);
  loop.create_task(lingerer.run());
  lingerer.started().get();
  pool.reset();
  EXPECT_TRUE(lingerer.cleaned_up);
  EXPECT_THROW(loop.run(at_once(1)), CancelledError);
}

TEST(PoolShutdown, EndsALoopThatItsOwnTimerOwns) {
  std::weak_ptr<Loop> watched;
  {
    const Pool pool({.workers = 1});
    const auto loop = std::make_shared<Loop>(pool);
    watched = loop;
    loop->call_later(1h, [loop] {});
    pool.run(yield_now());  // By then the loop rests.
  }
  EXPECT_TRUE(watched.expired());
}

TEST(LoopShutdown, OnAWorkerLeavesTheTasksToFinishOnThePool) {
  Pool({.workers = 1}).run([]() -> Coro<> {
    Lingerer lingerer;
    auto loop = std::make_unique<Loop>(current_executor());
    const Task<int> task = loop->create_task(lingerer.run());
    co_await lingerer.started();
    loop.reset();
    EXPECT_ENDS("cancelled", task);
    EXPECT_TRUE(lingerer.cleaned_up);
  });
}

TEST(LoopShutdown, CanBeAwaitedFromOutsideOnly) {
  Pool({.workers = 2}).run([]() -> Coro<> {
    Lingerer lingerer;
    const Loop loop(current_executor());
    loop.create_task(lingerer.run());
    co_await lingerer.started();
    EXPECT_ENDS("weft: a task cannot wait for its own loop to close",
                loop.create_task([&] { return loop.aclose(); }));
    co_await loop.aclose();
    EXPECT_TRUE(lingerer.cleaned_up);
    EXPECT_TRUE(loop.aclose().done());
  });
}

template <class Action>
bool names_fork(Action action) {
  try {
    action();
  } catch (const std::logic_error& error) {
    return std::string_view(error.what()).find("fork()") != std::string_view::npos;
  }
  return false;
}

TEST(ForkedChild, IsRefusedTheOldPoolAndCanExit) {
  auto pool = std::make_unique<Pool>(PoolOptions{.workers = 2});
  const Task<int> task = pool->create_task(forever());
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = names_fork([&] { pool->run(Future<int>(task)); }) &&
                         names_fork([&] { pool->post([] {}); }) && names_fork([&] { task.get(); });
    pool.reset();
    // A leak checker would miss what only the parent's threads point to.
    (kSanitized ? std::_Exit : std::exit)(refused ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(pool->run(at_once(1)), 1);
}

}  // namespace
}  // namespace weft::test
