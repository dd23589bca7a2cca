#include <pthread.h>
#include <sys/wait.h>

#include <atomic>
#include <cstdlib>
#include <latch>
#include <memory>
#include <stdexcept>
#include <thread>

#include "io/io_support.hpp"

namespace weft::test {
namespace {

void block_until_stopped(const std::stop_token& stop) {
  std::latch stopped(1);
  const std::stop_callback notice(stop, [&] { stopped.count_down(); });
  stopped.wait();
}

Coro<int> seven_from_a_thread() {
  co_return co_await to_thread([] { return 7; });
}

}  // namespace

WEFT_SUITE(ToThread);

TEST_P(ToThread, GivesTheValueOrTheExceptionOnTheTasksExecutor) {
  run([this]() -> Coro<> {
    auto owner = [value = std::make_unique<int>(7)]() mutable { return std::move(value); };
    EXPECT_EQ(*co_await to_thread(moved(owner)), 7);
    EXPECT_EQ(current_executor(), executor());
    // Which shows both that it throws, and that the thread is no worker.
    EXPECT_THROW(co_await to_thread([] { static_cast<void>(current_executor()); }),
                 std::logic_error);
  });
}

TEST_P(ToThread, RunsInACopyOfTheContext) {
  run([]() -> Coro<> {
    const ContextVar<int> variable(0);
    variable.set(1);
    const auto swap_in_two = [&] {
      const int seen = variable.get();
      variable.set(2);
      return seen;
    };
    EXPECT_EQ(co_await to_thread(swap_in_two), 1);
    EXPECT_EQ(variable.get(), 1);
  });
}

TEST_P(ToThread, RequestsAStopAndWaitsForTheFunction) {
  run([]() -> Coro<> {
    for (const bool withdrawn : {false, true}) {
      Event running;
      bool ended = false;
      // Already suspended, or the cancel would be pending and could be withdrawn unseen.
      const auto call = started(to_thread([&](const std::stop_token& stop) {
        running.set();
        block_until_stopped(stop);
        ended = true;
      }));
      co_await running.wait();
      call.cancel();
      if (withdrawn && call.cancelling() > 0) call.uncancel();
      const Outcome<> outcome = co_await settle(call);
      EXPECT_TRUE(outcome.cancelled());
      EXPECT_TRUE(ended);
    }
  });
}

TEST_P(ToThread, LetsACancelReplaceAValueButNotAnError) {
  run([]() -> Coro<> {
    const AnyTask self = current_task();
    const auto value = [&] { return self.cancel() ? 7 : 0; };
    EXPECT_THROW(co_await to_thread(value), CancelledError);

    const auto error = [&] {
      self.cancel();
      throw std::range_error("the disk is full");
    };
    EXPECT_THROW(co_await to_thread(error), std::range_error);
    EXPECT_THROW(co_await yield_now(), CancelledError);

    const auto nothing = [&] { self.cancel(); };
    EXPECT_THROW(co_await to_thread(nothing), CancelledError);
    EXPECT_EQ(self.cancelling(), 3);
  });
}

TEST_P(ToThread, TimesOutThoughItCannotBeStopped) {
  run([]() -> Coro<> {
    const auto body = [](Timeout& deadline) {
      return to_thread([&deadline] {
        deadline.reschedule(TimePoint());
        while (!deadline.expired()) std::this_thread::yield();
        return 7;
      });
    };
    EXPECT_THROW(co_await timeout(std::nullopt, body), TimeoutError);
    co_await yield_now();
    EXPECT_EQ(current_task().cancelling(), 0);
  });
}

TEST_P(ToThread, StartsNothingOnceACancelIsPending) {
  const auto call_for_ever = []() -> Coro<> {
    const AnyTask self = current_task();
    const auto cancel = [&] { return self.cancel(); };
    for (int calls = 0;; ++calls) {
      co_await to_thread(cancel);
      EXPECT_EQ(calls, 0);
    }
  };
  EXPECT_THROW(run(call_for_ever), CancelledError);
}

TEST(BlockingThreads, AreBoundedAndNeverStartACancelledCall) {
  Loop().run([]() -> Coro<> {
    Semaphore running(0);
    std::vector<Task<>> calls;
    for (unsigned i = 0; i < kMaxBlockingThreads; ++i) {
      calls.push_back(create_task(to_thread([&](const std::stop_token& stop) {
        running.release();
        block_until_stopped(stop);
      })));
      co_await running.acquire();
    }
    const Task<> dropped = started(to_thread([] { ADD_FAILURE(); }));
    const Task<int> queued = started(seven_from_a_thread());
    dropped.cancel();
    EXPECT_TRUE((co_await settle(dropped)).cancelled());
    EXPECT_FALSE(queued.done());
    calls.front().cancel();
    EXPECT_EQ(co_await queued, 7);
    for (const Task<>& call : calls) call.cancel();
    for (const Task<>& call : calls) static_cast<void>(co_await settle(call));
  });
}

TEST(BlockingThreads, EndWhenIdle) {
  static std::latch ended(1);
  struct Farewell {
    ~Farewell() { ended.count_down(); }
  };
  Loop().run(to_thread([] { [[maybe_unused]] thread_local const Farewell farewell; }));
  ended.wait();
  EXPECT_EQ(Loop().run(seven_from_a_thread()), 7);
}

TEST(BlockingThreads, HoldAVirtualClockWhileTheyWork) {
  const Loop loop({.virtual_time = true});
  loop.run([]() -> Coro<> {
    for (int i = 0; i < 100; ++i) co_await wait_for(seven_from_a_thread(), std::chrono::seconds(1));
    EXPECT_EQ(now(), TimePoint());
    co_await sleep(std::chrono::hours(1));
  });
  EXPECT_EQ(loop.now(), TimePoint(std::chrono::hours(1)));
}

class BlockingThreadsDeathTest : public testing::Test {
 protected:
  BlockingThreadsDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(BlockingThreadsDeathTest, ReportThatNoThreadCanBeHad) {
  const auto try_twice = [] {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{1} << 60);
    pthread_setattr_default_np(&attributes);
    const bool refused = !!error_from([] { Loop().run(seven_from_a_thread()); });
    pthread_attr_setstacksize(&attributes, std::size_t{8} << 20);
    pthread_setattr_default_np(&attributes);
    _exit(refused ? Loop().run(seven_from_a_thread()) : 1);
  };
  EXPECT_EXIT(try_twice(), testing::ExitedWithCode(7), "");
}

TEST_F(BlockingThreadsDeathTest, DoNotDelayExit) {
  const auto exit_meanwhile = []() -> Coro<> {
    const Task<> stuck = started(to_thread(block_until_stopped));
    std::exit(co_await seven_from_a_thread());
  };
  EXPECT_EXIT(Loop().run(exit_meanwhile), testing::ExitedWithCode(7), "");
}

// ThreadSanitizer ends a process that starts a thread after a fork() among threads.
#ifndef WEFT_UNDER_TSAN
TEST(BlockingThreads, StartAfreshInAForkedChild) {
  EXPECT_EQ(Loop().run(seven_from_a_thread()), 7);  // Leaves an idle thread, which the child lacks.
  const pid_t child = fork();
  if (child == 0) _exit(Loop().run(seven_from_a_thread()));
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 7);
}
#endif

}  // namespace weft::test
