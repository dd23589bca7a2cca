#include <ranges>
#include <variant>

#include "docs/page.hpp"

// Inside `weft`, as this page leaves the namespace out.
namespace weft::composition_page {

using namespace std::chrono_literals;
using docs::in_virtual_time;

using Row = char;
using Page = std::string;
using Reply = int;

const std::string url = "a";
const std::vector<std::string> urls = {"a", "bc"};

Coro<int> after(int seconds) {
  co_await sleep(seconds * 1s);
  co_return seconds;
}

Coro<Page> fetch(std::string address) {
  co_await sleep(1s);
  co_return "<" + address + ">";
}

/// Gives 1, 2 and 3, four seconds apart.
Generator<int> trickle() {
  for (int i = 1; i <= 3; ++i) {
    co_await sleep(4s);
    co_yield i;
  }
}

TEST(DocsComposition, GatherGivesResultsInOrder) {
  in_virtual_time([]() -> Coro<> {
    const int id = 2;
    const auto load_user = after;
    const auto load_orders = [](int user) { return after(user - 1); };
#include "composition/gather.body"
    EXPECT_EQ(user, 2);
    EXPECT_EQ(orders, 1);
    EXPECT_EQ(pages, (std::vector<Page>{"<a>", "<bc>"}));
  });
}

TEST(DocsComposition, AGroupWaitsForItsLastChild) {
  in_virtual_time([]() -> Coro<> {
    auto requests = trickle();
    const auto serve = after;
#include "composition/task_groups.body"
    EXPECT_EQ(now(), TimePoint(15s));
  });
}

TEST(DocsComposition, RaceGivesTheFirstSuccess) {
  in_virtual_time([]() -> Coro<> {
    const auto ask = after;
    const int primary = 2;
    const int replica = 1;
    Event stop;
    stop.set();
#include "composition/race.body"
    EXPECT_EQ(reply, replica);
    EXPECT_EQ(event, (std::variant<Page, Void>(Void())));
  });
}

TEST(DocsComposition, WaitSortsAndAsCompletedOrders) {
  in_virtual_time([]() -> Coro<> {
    std::vector<Task<int>> tasks;
    std::vector<Coro<int>> downloads;
    for (int seconds = 2; seconds >= 0; seconds -= 2) {
      tasks.push_back(create_task(after(seconds)));
      downloads.push_back(after(seconds));
    }
    std::string shown;
    const auto show = [&](int value) { shown += std::to_string(value); };
#include "composition/wait_and_as_completed.body"
    EXPECT_EQ(done.size(), 1U);
    EXPECT_EQ(pending.size(), 1U);
    EXPECT_EQ(shown, "02");
  });
}

TEST(DocsComposition, EachChunkMovesTheDeadline) {
  in_virtual_time([]() -> Coro<> {
    auto chunks = trickle();
#include "composition/timeouts.body"
    EXPECT_EQ(page, "<a>");
    EXPECT_EQ(now(), TimePoint(13s));
  });
}

struct Client {
  Coro<Page> first() const { co_return "ab"; }
  Coro<Page> after(Page page) const { co_return page.substr(1); }
};

#include "composition/generators.defs"

TEST(DocsComposition, AGeneratorGivesTheRowsOfEveryPage) {
  in_virtual_time([]() -> Coro<> {
    Client client;
    std::string printed;
    const auto print = [&](Row row) { printed += row; };
#include "composition/generators.body"
    EXPECT_EQ(printed, "abb");
  });
}

TEST(DocsComposition, MapRunsItsCallsTogether) {
  in_virtual_time([]() -> Coro<> {
    std::string stored;
    const auto store = [&](const Page& page) { stored += page; };
#include "composition/map.body"
    EXPECT_EQ(stored, "<a><bc>");
    EXPECT_EQ(now(), TimePoint(1s));
  });
}

struct Node {
  int left;
  int right;
};

struct Price {
  double net;
};

TEST(DocsComposition, ParallelAlgorithmsCoverTheirInput) {
  run([]() -> Coro<> {
    const Node node{1, 2};
    const auto sum = [](int subtree) { return 10 * subtree; };
    const int height = 100;
    std::atomic<int> rendered = 0;
    const auto render_row = [&](int y) { rendered += y; };
    const std::vector<Price> prices(10, Price{0.5});
#include "composition/parallel_algorithms.body"
    EXPECT_EQ(left, 10);
    EXPECT_EQ(right, 20);
    EXPECT_EQ(rendered, 4950);
    EXPECT_EQ(total, 5.0);
    co_return;
  });
}

}  // namespace weft::composition_page
