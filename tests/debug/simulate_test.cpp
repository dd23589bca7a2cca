#include <unistd.h>

#include <list>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "debug/programs.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

template <class Error, class F>
std::string error_of(const F& program, SimulateOptions options = {}) {
  try {
    simulate(program, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Simulate, GivesTheValueOfACoroOrACallable) {
  EXPECT_EQ(simulate(fibonacci(12)), 144);
  EXPECT_EQ(*simulate([]() -> Coro<std::unique_ptr<int>> { co_return std::make_unique<int>(7); }),
            7);
}

TEST(Simulate, TimeIsVirtualAndExact) {
  const TimePoint end = simulate([]() -> Coro<TimePoint> {
    co_await gather(sleep(24h), sleep(1h));
    co_await sleep(1ns);
    co_return now();
  });
  EXPECT_EQ(end, TimePoint(24h + 1ns));
}

TEST(Simulate, TimersFireWhileTasksStayBusy) {
  EXPECT_THROW(simulate(wait_for(fibonacci(60), 10ms)), TimeoutError);
  simulate([]() -> Coro<> {
    bool fired = false;
    current_executor().call_later(5ms, [&fired] { fired = true; });
    while (!fired) co_await yield_now();
  });
}

/// Writes its letter when it starts, after a sleep and when it is cancelled.
Coro<> leave_marks(std::string& marks, char letter) {
  marks += letter;
  co_await sleep(1s);
  marks += letter;
  static_cast<void>(co_await settle(sleep(1h)));
  marks += letter;
}

Coro<> append_later(std::string& marks) {
  marks += 'g';
  co_await sleep(2s);
}

std::string marks_of_a_mixed_program(std::uint64_t seed) {
  std::string marks;
  std::list<Loop> loops;  // They outlive the run, whose shutdown so has to close them.
  const auto program = [&]() -> Coro<> {
    for (const char letter : {'a', 'b', 'c', 'd'}) {
      loops.emplace_back(current_executor()).create_task(leave_marks(marks, letter));
    }
    create_task(leave_marks(marks, 'e'));
    co_await gather(to_thread([&marks] { marks += 't'; }), append_later(marks));
  };
  simulate(program, {.seed = seed});
  return marks;
}

TEST(Simulate, OneSeedGivesOneRunUpToTheEndOfTheShutdown) {
  std::set<std::string> runs;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const std::string marks = marks_of_a_mixed_program(seed);
    EXPECT_EQ(marks.size(), 17U);
    EXPECT_EQ(marks, marks_of_a_mixed_program(seed));
    runs.insert(marks);
  }
  EXPECT_GT(runs.size(), 40U);
}

Coro<> take_turns(std::string& order, char letter) {
  for (int i = 0; i < 3; ++i) {
    order += letter;
    co_await yield_now();
  }
  co_await sleep(1s);
  order += letter;
}

TEST(Simulate, ALoopThatRidesItKeepsItsOwnOrder) {
  const auto failed = explore(
      []() -> Coro<> {
        std::string order;
        const Loop loop(current_executor());
        co_await loop.create_task(gather(take_turns(order, 'a'), take_turns(order, 'b')));
        EXPECT_EQ(order, "abababab");
        EXPECT_EQ(now(), TimePoint(1s));
      },
      {.runs = 100});
  EXPECT_FALSE(failed) << *failed;
}

TEST(Simulate, ToThreadAndParallelAlgorithmsStayOnTheCallingThread) {
  simulate([caller = std::this_thread::get_id()]() -> Coro<> {
    const auto on_thread = co_await to_thread([] { return std::this_thread::get_id(); });
    EXPECT_EQ(on_thread, caller);
    parallel_for(0, 1000, [&](int) { EXPECT_EQ(std::this_thread::get_id(), caller); });
  });
}

TEST(Simulate, RefusesAPoolAlsoOnALoopThatRidesIt) {
  const auto make_pool = []() -> Coro<> {
    const Pool pool;
    co_return;
  };
  EXPECT_TRUE(contains(error_of<std::logic_error>(make_pool), "cannot replay a Pool"));
  const auto on_loop = [&]() -> Coro<> {
    const Loop loop(current_executor());
    co_await loop.create_task(make_pool);
  };
  EXPECT_TRUE(contains(error_of<std::logic_error>(on_loop), "cannot replay a Pool"));
}

TEST(Simulate, RefusesInputAndOutput) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor input(ends[0]);
  const Descriptor output(ends[1]);
  const auto program = [&]() -> Coro<> { co_await readable(input.get()); };
  EXPECT_TRUE(contains(error_of<std::logic_error>(program), "cannot replay I/O"));
}

TEST(Simulate, RefusesAWakeFromAnotherThread) {
  const auto program = []() -> Coro<> {
    Promise<> promise;
    const Task<> waiter = create_task(await_it(promise.get_future()));
    co_await sleep(1s);
    std::thread([&promise] { promise.set_result(); }).join();
    co_await waiter;
  };
  EXPECT_TRUE(contains(error_of<std::logic_error>(program), "depends on another thread"));
}

TEST(Simulate, RefusesToRunInsideAnExecutor) {
  simulate([]() -> Coro<> {
    EXPECT_THROW(simulate(fibonacci(1)), std::logic_error);
    EXPECT_THROW(static_cast<void>(explore([] { return fibonacci(1); })), std::logic_error);
    co_return;
  });
}

TEST(Simulate, AProgramThatNeverEndsMeetsTheLimit) {
  const auto always_ready = []() -> Coro<> {
    Event event;
    event.set();
    for (;;) co_await event.wait();
  };
  const std::string error = error_of<StepLimitError>(always_ready, {.seed = 3, .max_steps = 500});
  EXPECT_TRUE(contains(error, "with seed 3, the program is still running after max_steps = 500"));
  EXPECT_TRUE(contains(error, "simulate_test.cpp:"));
  const auto ticks = []() -> Coro<> {
    for (;;) co_await sleep(1s);
  };
  EXPECT_THROW(simulate(ticks, {.max_steps = 500}), StepLimitError);
}

struct PostsItself {
  void operator()() const { current_executor().post(*this); }
};

TEST(Simulate, CallbacksThatGoOnForEverEndWithTheProgram) {
  const int result = simulate([]() -> Coro<int> {
    PostsItself{}();
    co_return 1;
  });
  EXPECT_EQ(result, 1);
}

Coro<> throw_error() {
  throw std::runtime_error("nobody sees this");
  co_return;
}

TEST(Simulate, AnExceptionThatNobodyRetrievesFailsTheRunUnlessItHasAHandler) {
  const auto program = []() -> Coro<> {
    create_task(throw_error(), {.name = "helper"});
    co_await sleep(1s);
  };
  EXPECT_EQ(error_of<std::runtime_error>(program), "nobody sees this");
  const auto then_stuck = [&]() -> Coro<> {
    co_await program();
    co_await sleep_for_ever();
  };
  EXPECT_TRUE(contains(error_of<DeadlockError>(then_stuck), "of task helper"));
  int reports = 0;
  simulate([&]() -> Coro<> {
    current_executor().set_exception_handler([&](const ExceptionReport&) { ++reports; });
    co_await program();
  });
  EXPECT_EQ(reports, 1);
}

using Token = std::shared_ptr<int>;

Coro<> outlast_three_cancels(Token /*held*/) {
  for (int i = 0; i < 4; ++i) static_cast<void>(co_await settle(sleep_for_ever()));
}

Coro<> await_uncancellably(Token /*held*/) {
  Promise<> never_set;
  co_await uncancellable(never_set.get_future());
}

Coro<> stuck_in_every_way(Token token) {
  Lock a;
  Lock b;
  Barrier barrier(2);
  const Loop loop(current_executor());
  loop.create_task(outlast_three_cancels(token));
  loop.create_task(await_uncancellably(token));
  co_await gather(uncancellable(cross_locks(a, b, barrier)), cross_locks(b, a, barrier),
                  outlast_three_cancels(token), await_uncancellably(token));
}

TEST(Simulate, ADeadlockedRunDestroysEveryFrame) {
  const Token token = std::make_shared<int>();
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    EXPECT_THROW(simulate(stuck_in_every_way(token), {.seed = seed}), DeadlockError);
    EXPECT_EQ(token.use_count(), 1);
  }
}

TEST(Simulate, AShutdownThatWouldHangIsADeadlock) {
  const Token token = std::make_shared<int>();
  const auto program = [&]() -> Coro<> {
    create_task(outlast_three_cancels(token), {.name = "stubborn"});
    co_await sleep(1s);
  };
  const std::string error = error_of<DeadlockError>(program);
  EXPECT_TRUE(contains(error, "the shutdown after the program's end is stuck"));
  EXPECT_TRUE(contains(error, "\"stubborn\""));
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Simulate, ARetryLoopThatSwallowsEachCancelIsStillDestroyed) {
  const Token token = std::make_shared<int>();
  const auto retry = [](Token /*held*/) -> Coro<> {
    for (int i = 0; i < 1000; ++i) static_cast<void>(co_await settle(sleep_for_ever()));
  };
  EXPECT_THROW(simulate(retry(token)), DeadlockError);
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Simulate, ATaskThatNoCancelEndsIsAbandonedWithAWarning) {
  const auto program = []() -> Coro<> {
    for (;;) static_cast<void>(co_await settle(sleep_for_ever()));
  };
  testing::internal::CaptureStderr();
  EXPECT_THROW(simulate(program, {.max_steps = 50'000}), DeadlockError);
  EXPECT_TRUE(contains(testing::internal::GetCapturedStderr(), "abandons"));
}

TEST(Simulate, HandlesOutliveTheRun) {
  const Executor gone = simulate([]() -> Coro<Executor> { co_return current_executor(); });
  EXPECT_TRUE(gone.create_task(fibonacci(1)).cancelled());
  EXPECT_TRUE(gone.call_later(0s, [] {}).cancelled());
  EXPECT_TRUE(dump_tasks(gone).tasks.empty());
}

}  // namespace
}  // namespace weft::test
