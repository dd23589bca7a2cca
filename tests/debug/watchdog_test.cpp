#include <atomic>
#include <mutex>
#include <thread>

#include "debug/programs.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

/// Keeps the warnings about the task "hog". On a loaded machine any other may earn one too.
struct HogWarnings {
  explicit HogWarnings(const Executor& executor) {
    executor.set_exception_handler([this](const ExceptionReport& report) {
      if (report.task_name != "hog") return;
      EXPECT_FALSE(report.exception);
      if (count == 0) first = report.message;
      ++count;
    });
  }

  void block_until(int wanted) const {
    while (count < wanted) std::this_thread::yield();
  }

  std::atomic<int> count{0};
  std::string first;
};

WEFT_SUITE(Watching);

TEST_P(Watching, NamesATaskWhileItStillHoldsItsThread) {
  HogWarnings warnings(executor());
  const Watchdog watchdog({.limit = 2ms});
  const auto hog = [&]() -> Coro<> {
    warnings.block_until(1);
    co_await yield_now();
    warnings.block_until(2);
  };
  run(await_it(executor().create_task(hog, {.name = "hog"})));
  const char* const thread = GetParam() == Kind::kLoop ? "thread " : "worker ";
  EXPECT_TRUE(contains(warnings.first, std::string("task \"hog\" has held ") + thread));
  finish();
}

/// Returns once the watchdog has looked twice more, as shown by its warnings about another pool.
void outlast_the_watchdog(const Executor& other, const HogWarnings& of_other) {
  for (int look = 0; look < 2; ++look) {
    const int wanted = of_other.count + 1;
    other.create_task(
        [&of_other, wanted]() -> Coro<> {
          of_other.block_until(wanted);
          co_return;
        },
        {.name = "hog"});
    of_other.block_until(wanted);
  }
}

TEST(Watchdog, WarnsOnceForEachStretchAndAnOfferToYieldEndsAStretch) {
  const Pool other({.workers = 1});
  const Pool pool({.workers = 1});
  HogWarnings of_other(other);
  HogWarnings warnings(pool);
  const Watchdog watchdog({.limit = 2ms});
  const auto hog = [&]() -> Coro<> {
    warnings.block_until(1);
    outlast_the_watchdog(other, of_other);
    EXPECT_EQ(warnings.count, 1);
    co_await fibonacci(15);  // With nobody waiting, its offers are declined and the turn goes on.
    warnings.block_until(2);
  };
  pool.create_task(hog, {.name = "hog"}).get();
}

TEST(Watchdog, RefusesASecondOneAndALimitThatMakesNoSense) {
  EXPECT_THROW(Watchdog({.limit = 0s}), std::invalid_argument);
  EXPECT_THROW(Watchdog({.limit = std::nullopt}), std::invalid_argument);
  const Watchdog first({.limit = 1h});
  EXPECT_THROW(Watchdog{}, std::logic_error);
}

}  // namespace
}  // namespace weft::test
