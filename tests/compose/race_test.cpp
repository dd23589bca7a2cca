#include <memory>
#include <variant>
#include <weft/race.hpp>

#include "compose/children.hpp"

namespace weft::test::children {
namespace {

WEFT_SUITE(Races);

TEST_P(Races, GiveTheFirstSuccessOnceTheRestHaveEnded) {
  Lingerer loser;
  EXPECT_EQ(run(race(loser.run("dropped"), fail_with("early"), once(loser.started, give(5)))), 5);
  EXPECT_TRUE(loser.ended);
  EXPECT_EQ(loser.cancels, 1);
}

TEST_P(Races, GiveEveryErrorInTheOrderSeenIfAllFail) {
  const Promise<int> first;
  first.get_future().cancel();
  const std::string ending = run(ending_of(race(first.get_future(), fail_with("x"))));
  EXPECT_TRUE(ending == "[cancelled,x]" || (!serial() && ending == "[x,cancelled]")) << ending;
}

TEST_P(Races, OfDifferentTypesNameTheWinner) {
  const auto boxed = []() -> Coro<std::unique_ptr<int>> { co_return std::make_unique<int>(4); };
  const auto winner = run(race(forever(), sleep(std::nullopt), boxed, forever()));
  EXPECT_EQ(*std::get<2>(winner), 4);
  run(race(sleep(std::nullopt), yield_now()));
}

TEST_P(Races, TakeARange) {
  std::vector<Coro<int>> entrants;
  entrants.reserve(5000);
  for (int i = 0; i < 5000; ++i) entrants.push_back(i == 4000 ? give(i) : forever());
  EXPECT_EQ(run(race(std::move(entrants))), 4000);
  EXPECT_THROW(run(race(std::vector<Coro<int>>())), std::invalid_argument);
}

TEST_P(Races, CancelAFutureThatLoses) {
  const Promise<int> loser;
  EXPECT_EQ(run(race(loser.get_future(), give(1))), 1);
  EXPECT_TRUE(loser.get_future().cancelled());
}

TEST_P(Races, ACancelReachesEachEntrantAndWaitsForIt) {
  Lingerer entrant;
  run([&]() -> Coro<> {
    const Task<int> racing = create_task(race(entrant.run(), forever()));
    co_await entrant.started.wait();
    racing.cancel();
    const std::string ending = co_await ending_of(racing);
    EXPECT_EQ(ending, "cancelled");
    EXPECT_TRUE(entrant.ended);
  });
}

TEST_P(Races, ACancelWhileALoserCleansUpIsNotLost) {
  Lingerer loser(/*held=*/true);
  run([&]() -> Coro<> {
    const auto racing = create_task(ending_of(race(loser.run(), once(loser.started, give(1)))));
    co_await loser.cleaning.wait();
    racing.cancel();
    loser.may_end.set();
    const Outcome<std::string> ending = co_await settle(racing);
    EXPECT_TRUE(ending.cancelled() || ending.value() == "cancelled");
    EXPECT_TRUE(loser.ended);
    EXPECT_EQ(loser.cancels, 1);
  });
}

TEST_P(Races, AnEntrantThatCannotStartLeavesNoOtherRunning) {
  const Task<int> started = executor().create_task(forever());
  EXPECT_THROW(run(race(started, Coro<int>())), InvalidStateError);
  EXPECT_TRUE(started.cancelled());
  EXPECT_THROW(run(race(forever(), Future<int>())), InvalidStateError);
}

TEST_P(Races, KeepAClosureAlive) {
  auto entrant = [text = std::string(40, 'a')]() -> Coro<std::string> {
    co_await yield_now();
    co_return text;
  };
  EXPECT_EQ(run(race(moved(entrant))), std::string(40, 'a'));
}

}  // namespace
}  // namespace weft::test::children
