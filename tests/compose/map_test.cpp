#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <ranges>
#include <sstream>
#include <weft/map.hpp>
#include <weft/wait_for.hpp>

#include "compose/children.hpp"

namespace weft::test::children {
namespace {

WEFT_SUITE(Maps);

template <class T>
Coro<std::vector<T>> collect(Generator<T> generator) {
  std::vector<T> items;
  while (auto item = co_await propagate(generator.next())) items.push_back(std::move(*item));
  co_return items;
}

Generator<int> counting(int end, bool waits) {
  for (int i = 0; i < end; ++i) {
    if (waits) co_await yield_now();
    co_yield i;
  }
}

Coro<int> unevenly(int i) {
  for (int turn = 0; turn < i * 7 % 5; ++turn) co_await yield_now();
  co_return i;
}

std::vector<int> first_numbers(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST_P(Maps, KeepTheOrderOfAnyInput) {
  const std::vector<int> numbers = first_numbers(1000);
  EXPECT_EQ(run(collect(map(numbers, 8, unevenly))), numbers);
  EXPECT_EQ(run(collect(map(first_numbers(1000), 1, unevenly))), numbers);
  EXPECT_EQ(run(collect(map(counting(1000, false), 8, unevenly))), numbers);
  EXPECT_EQ(run(collect(map(counting(1000, true), SIZE_MAX, unevenly))), numbers);
  EXPECT_EQ(run(collect(map(map(numbers, 3, unevenly), 5, unevenly))), numbers);
  EXPECT_TRUE(run(collect(map(counting(0, true), 8, unevenly))).empty());
}

TEST_P(Maps, UnorderedOnesDoNotWaitForASlowCall) {
  const Signal slow;
  auto results =
      map(first_numbers(100), 2, [&](int i) { return i == 0 ? once(slow, give(0)) : give(i); },
          {.ordered = false});
  for (int i = 1; i < 100; ++i) ASSERT_EQ(run(results.next()), i);
  slow.set();
  EXPECT_EQ(run(collect(std::move(results))), std::vector{0});
}

TEST_P(Maps, ReadAnEndlessInputNoFurtherAheadThanTheLimit) {
  for (const bool ordered : {true, false}) {
    int read = 0;
    const auto input = [&]() -> Generator<int> {
      for (;;) co_yield read++;
    };
    run([&]() -> Coro<> {
      auto results = map(input(), 4, unevenly, {.ordered = ordered});
      for (int given = 0; given < 5000; ++given) static_cast<void>(co_await results.next());
      co_await results.aclose();
    });
    EXPECT_LE(read, 5000 + 3);
  }
}

TEST_P(Maps, RunAsManyCallsAtOnceAsTheLimit) {
  const Signal full;
  std::atomic<int> in_flight{0};
  const auto call = [&](int /*item*/) -> Coro<> {
    const int count = ++in_flight;
    EXPECT_LE(count, 6);
    if (count == 6) full.set();
    co_await full.wait();
    --in_flight;
  };
  EXPECT_EQ(run(collect(map(std::views::iota(0, 500), 6, call))).size(), 500U);
}

TEST_P(Maps, TakeNoMoreFromASinglePassInputThanTheyUse) {
  std::istringstream text("1 2 3");
  auto results = map(std::views::istream<int>(text), 1, give);
  EXPECT_EQ(run(results.next()), 1);
  EXPECT_EQ(text.tellg(), 1);
}

TEST_P(Maps, GiveResultsWhileTheInputWaits) {
  const Signal answered;
  const auto input = [&]() -> Generator<int> {
    co_yield 1;
    co_await answered.wait();
    co_yield 2;
  };
  auto results = map(input(), 4, give);
  EXPECT_EQ(run(results.next()), 1);
  answered.set();
  EXPECT_EQ(run(collect(std::move(results))), std::vector{2});
}

TEST_P(Maps, AFailureCancelsAndAwaitsTheRestAndReportsTheirErrors) {
  Lingerer earlier;
  const auto call = [&](int i) {
    return i == 0 ? earlier.run("second") : once(earlier.started, fail_with("first"));
  };
  EXPECT_EQ(run(ending_of(collect(map(std::views::iota(0), 2, call)))), "first");
  EXPECT_TRUE(earlier.ended);
  const auto reports = finish();
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(text_of(reports[0].exception), "second");
}

TEST_P(Maps, AFailureOfTheInputCancelsAndAwaitsTheCalls) {
  Lingerer call;
  const auto input = [&]() -> Generator<int> {
    co_yield 0;
    co_await once(call.started, fail_with("input"));
  };
  EXPECT_EQ(run(ending_of(collect(map(input(), 2, [&](int) { return call.run(); })))), "input");
  EXPECT_TRUE(call.ended);
}

TEST_P(Maps, ACancelWhileTheyCleanUpAfterAFailureIsNotLost) {
  Lingerer other(/*held=*/true);
  const auto call = [&](int i) {
    return i == 0 ? other.run() : once(other.started, fail_with("first"));
  };
  const Task<> reader = executor().create_task([&]() -> Coro<> {
    const std::string ending = co_await ending_of(collect(map(first_numbers(2), 2, call)));
    EXPECT_EQ(ending, "first");
    co_await forever();
  });
  run(other.cleaning.wait());
  reader.cancel();
  other.may_end.set();
  EXPECT_EQ(run(ending_of(reader)), "cancelled");
  EXPECT_EQ(other.cancels, 1);
}

TEST_P(Maps, AcloseAwaitsTheCallsOfAnInnerMapToo) {
  Lingerer call;
  const auto inner = [&](int i) { return i == 0 ? once(call.started, give(0)) : call.run(); };
  auto results = map(map(first_numbers(2), 2, inner), 1, give);
  EXPECT_EQ(run(results.next()), 0);
  run(results.aclose());
  EXPECT_TRUE(call.ended);
}

TEST_P(Maps, DroppingOneCancelsCallsThatKeepTheirFunctionAndItem) {
  Lingerer call(/*held=*/true);
  std::string seen;
  auto function = [&, tail = std::string(40, 'b')](const std::string& item) -> Coro<int> {
    if (item.empty()) co_return co_await once(call.started, give(0));
    static_cast<void>(co_await settle(call.run()));
    seen = item + tail;
    co_return 1;
  };
  auto results = map(std::vector<std::string>{"", std::string(40, 'a')}, 2, moved(function));
  EXPECT_EQ(run(results.next()), 0);
  results = {};
  run(call.cleaning.wait());
  call.may_end.set();
  finish();
  EXPECT_EQ(seen, std::string(40, 'a') + std::string(40, 'b'));
}

TEST_P(Maps, OverAnEndlessInputTimeOut) {
  const auto drain = []() -> Coro<> {
    auto results = map(std::views::iota(0), 16, give);
    for (;;) static_cast<void>(co_await results.next());
  };
  EXPECT_THROW(run(wait_for(drain, std::chrono::milliseconds(2))), TimeoutError);
}

TEST_P(Maps, MoveItemsAndResultsThatCannotBeCopied) {
  using Box = std::unique_ptr<int>;
  const auto boxes = run(collect(
      map(std::array{std::make_unique<int>(3)}, 2, [](Box box) -> Coro<Box> { co_return box; })));
  EXPECT_EQ(*boxes.at(0), 3);
}

TEST(MapLimit, OfZeroIsRefused) {
  EXPECT_THROW(static_cast<void>(map(first_numbers(1), 0, give)), std::invalid_argument);
}

TEST(DeepMaps, YieldAndCloseInBoundedStack) {
  Generator<int> generator = counting(2, false);
  for (int level = 0; level < kDepth / 4; ++level) generator = map(std::move(generator), 1, give);
  const Loop loop;
  EXPECT_EQ(loop.run(generator.next()), 0);
  loop.run(generator.aclose());
}

}  // namespace
}  // namespace weft::test::children
