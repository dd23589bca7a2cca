#include "docs/page.hpp"

namespace docs::debugging {

TEST(DocsDebugging, ADayPassesOnTheVirtualClock) {
#include "debugging/the_virtual_clock.body"
  EXPECT_EQ(loop.now(), weft::TimePoint(24h));
}

#include "debugging/simulation.defs"

void explore_and_replay() {
#include "debugging/simulation.body"
}

TEST(DocsDebugging, TheLostUpdateIsFoundAndReplayed) {
  const Capture errors(std::cerr);
  EXPECT_THROW(explore_and_replay(), std::runtime_error);
  EXPECT_NE(errors.text().find("an update was lost"), std::string::npos);
}

TEST(DocsDebugging, TheWatchdogNamesATaskThatBlocks) {
  const weft::Promise<std::string> named;
  std::atomic<bool> warned = false;
#include "debugging/the_watchdog.body"
  const weft::Pool pool({.workers = 1});
  pool.set_exception_handler([&](const weft::ExceptionReport& report) {
    named.set_result(report.task_name);
    warned = true;
    warned.notify_one();
  });
  const auto block = [&warned]() -> weft::Coro<> {
    warned.wait(false);
    co_return;
  };
  pool.create_task(block, {.name = "resize"}).get();
  EXPECT_EQ(named.get_future().get(), "resize");
}

weft::Coro<> program() { co_await weft::create_task(weft::yield_now(), {.name = "traced"}); }

TEST(DocsDebugging, TheTraceFileNamesTheTasks) {
  const Scratch scratch;
#include "debugging/traces.body"
  EXPECT_NE(contents_of("trace.json").find("traced"), std::string::npos);
}

}  // namespace docs::debugging
