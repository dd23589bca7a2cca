#include <memory>
#include <weft/generator.hpp>

#include "compose/children.hpp"

namespace weft::test::children {
namespace {

WEFT_SUITE(Generators);

template <class T>
Coro<> step(Generator<T>& generator, std::optional<T> expected) {
  const std::optional<T> item = co_await generator.next();
  EXPECT_EQ(item, expected);
}

TEST_P(Generators, RunOnlyWhenAskedAndInTheReadersTask) {
  run([]() -> Coro<> {
    int steps = 0;
    const auto tasks = [&]() -> Generator<AnyTask> {
      ++steps;
      co_yield current_task();
      co_await yield_now();
      ++steps;
      co_yield current_task();
    };
    Generator<AnyTask> generator = tasks();
    for (int i = 0; i < 2; ++i) {
      EXPECT_EQ(steps, i);
      co_await step<AnyTask>(generator, current_task());
    }
    co_await step<AnyTask>(generator, std::nullopt);
    co_await step<AnyTask>(generator, std::nullopt);
  });
}

TEST_P(Generators, GiveMoveOnlyItemsToATask) {
  auto generator = []() -> Generator<std::unique_ptr<int>> { co_yield std::make_unique<int>(2); }();
  EXPECT_EQ(*run(generator.next()).value_or(nullptr), 2);
}

Generator<int> one_then(Coro<int> second) {
  co_yield 1;
  const int item = co_await propagate(std::move(second));
  co_yield item;
}

TEST_P(Generators, GiveAFailureOnceAndThenEnd) {
  Generator<int> generator = one_then(fail_with("x"));
  EXPECT_EQ(run(generator.next()), 1);
  EXPECT_EQ(run(ending_of(generator.next())), "x");
  EXPECT_EQ(run(generator.next()), std::nullopt);
}

TEST_P(Generators, RefuseASecondReaderAndEndByTheFirstOnesCancel) {
  Lingerer inside;
  Generator<int> generator = one_then(inside.run());
  EXPECT_EQ(run(generator.next()), 1);
  const auto reader = executor().create_task(generator.next());
  run(inside.started.wait());
  EXPECT_THROW(run(generator.next()), InvalidStateError);
  EXPECT_THROW(run(generator.aclose()), InvalidStateError);
  reader.cancel();
  EXPECT_EQ(run(ending_of(reader)), "cancelled");
  EXPECT_EQ(run(generator.next()), std::nullopt);
}

Generator<int> holding(std::shared_ptr<int> resource) {
  for (;;) co_yield *resource;
}

TEST_P(Generators, LetGoOfTheirLocalsWhenDroppedOrClosed) {
  const auto resource = std::make_shared<int>(1);
  for (const bool started : {false, true}) {
    for (const bool closed : {false, true}) {
      Generator<int> generator = holding(resource);
      if (started) run(generator.next());
      if (closed) {
        run(generator.aclose());
      } else {
        generator = {};
      }
      EXPECT_EQ(resource.use_count(), 1);
      EXPECT_EQ(run(generator.next()), std::nullopt);
    }
  }
}

Generator<int> cleaning_up(Coro<int> clean_up, bool yields_again = false) {
  bool closing = false;
  try {
    co_yield 1;
  } catch (const GeneratorExit&) {
    closing = true;
  }
  if (closing) co_await std::move(clean_up);
  if (yields_again) co_yield 2;
}

TEST_P(Generators, AcloseGivesTheErrorOfACleanUp) {
  Generator<int> generator = cleaning_up(fail_with("x"));
  run(generator.next());
  EXPECT_EQ(run(ending_of(generator.aclose())), "x");
}

TEST_P(Generators, AcloseDoesNotSwallowACancel) {
  Lingerer clean_up;
  Generator<int> generator = cleaning_up(clean_up.run());
  run(generator.next());
  const Task<> closer = executor().create_task(generator.aclose());
  run(clean_up.started.wait());
  closer.cancel();
  EXPECT_EQ(run(ending_of(closer)), "cancelled");
}

TEST_P(Generators, AcloseRefusesAnotherYield) {
  Generator<int> generator = cleaning_up(give(0), /*yields_again=*/true);
  run(generator.next());
  EXPECT_THROW(run(generator.aclose()), InvalidStateError);
  EXPECT_EQ(run(generator.next()), std::nullopt);
}

Generator<int> plus_one(Generator<int> inner) {
  while (const std::optional<int> item = co_await propagate(inner.next())) co_yield *item + 1;
}

Generator<int> nested(Generator<int> generator) {
  for (int level = 0; level < kDepth; ++level) generator = plus_one(std::move(generator));
  return generator;
}

TEST(DeepGenerators, YieldAndFailInBoundedStack) {
  const Pool pool({.workers = 2});
  Generator<int> generator = nested(one_then(fail_with("deep")));
  EXPECT_EQ(pool.run(generator.next()), kDepth + 1);
  EXPECT_EQ(pool.run(ending_of(generator.next())), "deep");
}

TEST(DeepGenerators, AreDroppedInBoundedStack) {
  const auto resource = std::make_shared<int>(0);
  Generator<int> generator = nested(holding(resource));
  EXPECT_EQ(Loop().run(generator.next()), kDepth);
  generator = {};
  EXPECT_EQ(resource.use_count(), 1);
}

}  // namespace
}  // namespace weft::test::children
