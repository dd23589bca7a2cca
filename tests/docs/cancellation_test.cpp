#include "docs/page.hpp"

namespace docs::cancellation {

weft::Coro<int> download(std::string url) {
  co_await weft::sleep(1h);
  co_return static_cast<int>(url.size());
}

TEST(DocsCancellation, ACancelledTaskSettlesAsCancelled) {
  weft::run([]() -> weft::Coro<> {
    const std::string url = "page";
#include "cancellation/cancellation_and_lifetimes.body"
    EXPECT_TRUE(outcome.cancelled());
  });
}

TEST(DocsCancellation, TasksKeepTheItemsOfAGatherThatTimesOut) {
  weft::Queue<int> left;
  weft::Queue<int> right;
  left.put_nowait(7);
  const Capture printed(std::cout);
  weft::Loop({.virtual_time = true}).run([&]() -> weft::Coro<> {
#include "cancellation/what_has_been_taken.body"
  });
  EXPECT_EQ(printed.text(), "7 came alone\n");
}

using Reply = int;

struct Connection {
  weft::Coro<> close() {
    co_await weft::sleep(1s);
    closed = true;
  }
  bool closed = false;
};

weft::Coro<Reply> exchange(Connection& /*connection*/) { return download("reply"); }

#include "cancellation/cleaning_up_with_co_await.defs"

TEST(DocsCancellation, CleanUpEndsBeforeTheCancelGoesOn) {
  const weft::Loop loop({.virtual_time = true});
  Connection connection;
  EXPECT_THROW(loop.run(weft::wait_for(ask(connection), 1s)), weft::TimeoutError);
  EXPECT_TRUE(connection.closed);
  EXPECT_EQ(loop.run(ask(connection)), 5);
}

}  // namespace docs::cancellation
