#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

WEFT_SUITE(Tasks);

TEST_P(Tasks, HaveAGivenOrADistinctName) {
  const auto named = executor().create_task(at_once(1), {.name = std::string(40, 'n')});
  EXPECT_EQ(named.name(), std::string(40, 'n'));
  const AnyTask first = executor().create_task(at_once(1));
  const AnyTask second = executor().create_task(at_once(1));
  EXPECT_TRUE(first.name().starts_with("Task-"));
  EXPECT_NE(first.name(), second.name());
}

TEST_P(Tasks, RunToTheirEndWithoutAHandle) {
  const Promise<int> end;
  auto measure = [&, text = std::string(50, 'x')]() -> Coro<> {
    co_await sleep(1ms);
    end.set_result(static_cast<int>(text.rfind('x')));
  };
  executor().create_task(moved(measure));
  EXPECT_EQ(run(end.get_future()), 49);
}

TEST_P(Tasks, AreListedUntilTheyAreDone) {
  run([]() -> Coro<> {
    const Task<int> other = create_task(forever());
    const std::vector<AnyTask> both = all_tasks();
    EXPECT_EQ(both.size(), 2U);
    EXPECT_EQ(std::ranges::count(both, AnyTask(other)), 1);
    other.cancel();
    EXPECT_ENDS("cancelled", other);
    EXPECT_EQ(all_tasks(), std::vector{current_task()});
  });
}

TEST_P(Tasks, StartEagerlyAsThemselves) {
  run([]() -> Coro<> {
    const AnyTask outer = current_task();
    AnyTask inner;
    const auto note = [&]() -> Coro<> {
      inner = current_task();
      co_await yield_now();
    };
    const Task<> task = create_task(note, {.eager_start = true});
    EXPECT_EQ(inner, task);
    EXPECT_EQ(current_task(), outer);
    EXPECT_EQ(create_task(at_once(2), {.eager_start = true}).result(), 2);
    co_await task;
    EXPECT_GIVES(144, create_task(fib(12), {.eager_start = true}));
  });
}

TEST_P(Tasks, ReportAnExceptionFromAPlainThreadWhereItsFutureIsDropped) {
  std::optional<Promise<>> promise(std::in_place);
  promise->set_exception(std::runtime_error("lost"));
  run([&]() -> Coro<> {
    promise.reset();
    co_return;
  });
  EXPECT_EQ(finish().size(), 1U);
}

TEST_P(Tasks, ReportOnlyAnExceptionThatNobodyRetrieves) {
  run([]() -> Coro<> {
    create_task(failing("lost"), {.name = "loser", .eager_start = true});
    EXPECT_ENDS("seen", create_task(failing("seen")));
    EXPECT_TRUE(create_task(failing("asked"), {.eager_start = true}).exception());
    create_task(forever()).cancel();
  });
  const auto reports = finish();
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].task_name, "loser");
  EXPECT_EQ(describe(reports[0].exception), "std::runtime_error: lost");
}

std::string printed_for_lost_error(std::function<void(const ExceptionReport&)> handler) {
  const Loop loop;
  loop.set_exception_handler(std::move(handler));
  testing::internal::CaptureStderr();
  loop.create_task(failing("lost"), {.name = "loser"});
  loop.run_once();
  return testing::internal::GetCapturedStderr();
}

TEST(ExceptionHandler, PrintsTheTasksNameByDefault) {
  EXPECT_EQ(printed_for_lost_error(nullptr),
            "weft: nobody retrieved the exception of task loser: std::runtime_error: lost\n");
}

TEST(ExceptionHandler, LosesNothingByThrowing) {
  const std::string printed =
      printed_for_lost_error([](const ExceptionReport&) { throw TimeoutError(); });
  EXPECT_NE(printed.find("loser"), std::string::npos);
  EXPECT_NE(printed.find("TimeoutError"), std::string::npos);
}

TEST_P(Tasks, SleepAtLeastAsLongAsAsked) {
  run([]() -> Coro<> {
    const TimePoint start = now();
    co_await sleep(std::chrono::duration<double>(0.002));
    EXPECT_GE(now() - start, 2ms);
    EXPECT_ENDS("ok", sleep(0s));
    EXPECT_ENDS("ok", sleep(std::chrono::hours::min()));
  });
}

TEST_P(Tasks, SleepForTheLongestDurationWithoutOverflow) {
  run([]() -> Coro<> {
    const Task<> hours = create_task(sleep(std::chrono::hours::max()));
    const Task<> ticks = create_task(sleep(std::chrono::nanoseconds::max()));
    co_await sleep(1ms);
    EXPECT_TRUE(hours.cancel());
    EXPECT_TRUE(ticks.cancel());
  });
}

}  // namespace
}  // namespace weft::test
