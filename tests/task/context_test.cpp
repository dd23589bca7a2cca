#include <gtest/gtest.h>

#include <weft/context.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

TEST(ContextVars, GiveTheValueTheFallbackOrTheDefault) {
  const ContextVar<int> plain;
  const ContextVar<int> with_default(1);
  EXPECT_THROW(static_cast<void>(plain.get()), std::out_of_range);
  EXPECT_EQ(with_default.get(), 1);
  EXPECT_EQ(with_default.get(2), 2);

  const auto unset = plain.set(3);
  const auto three = plain.set(4);
  EXPECT_EQ(plain.get(), 4);
  EXPECT_THROW(with_default.reset(three), std::invalid_argument);
  plain.reset(three);
  EXPECT_EQ(plain.get(), 3);
  plain.reset(unset);
  EXPECT_EQ(plain.get(0), 0);
}

TEST(ContextVars, AreKeptByTheContextThatRanTheFunction) {
  const ContextVar<int> variable(0);
  Context context = copy_context();
  const Context earlier = context;
  context.run([&] { variable.set(1); });
  EXPECT_EQ(context.get(variable), 1);
  EXPECT_EQ(earlier.get(variable), std::nullopt);
  EXPECT_EQ(variable.get(), 0);
}

WEFT_SUITE(Contexts);

Coro<int> replace_value(const ContextVar<int>& variable, int value, int turns) {
  const int old = variable.get();
  variable.set(value);
  co_await after_turns(turns, 0);
  EXPECT_EQ(variable.get(), value);
  co_return old;
}

TEST_P(Contexts, AreCopiedIntoTasksAndCallbacks) {
  const ContextVar<int> variable(0);
  run([&]() -> Coro<> {
    variable.set(1);
    const Context saved = copy_context();
    const Task<int> task = create_task(replace_value(variable, 10, 1));
    const Promise<int> soon;
    const Promise<int> done;
    current_executor().call_soon([&] { soon.set_result(variable.get()); });
    task.add_done_callback([&] { done.set_result(variable.get()); });
    variable.set(2);
    EXPECT_GIVES(1, task);
    EXPECT_GIVES(1, soon.get_future());
    EXPECT_GIVES(1, done.get_future());
    const Task<int> in_saved = create_task(replace_value(variable, 11, 0), {.context = &saved});
    EXPECT_GIVES(1, in_saved);
    EXPECT_EQ(saved.get(variable), 1);
    EXPECT_GIVES(2, replace_value(variable, 3, 1));
    EXPECT_EQ(variable.get(), 3) << "an awaited Coro shares its task's context";
  });
}

TEST_P(Contexts, AreSeparateForEachChildOfAGather) {
  const ContextVar<int> variable(0);
  run([&]() -> Coro<> {
    variable.set(1);
    EXPECT_GIVES(std::tuple(1, 1, 1),
                 gather(replace_value(variable, 2, 0), replace_value(variable, 3, 1),
                        replace_value(variable, 4, 0)));
    EXPECT_EQ(variable.get(), 1);
  });
}

TEST_P(Contexts, StaySeparateAfterAChildHasRunAnother) {
  const ContextVar<int> variable(0);
  const auto child = [&]() -> Coro<> {
    Context().run([&] { variable.set(1); });
    variable.set(2);
    co_await yield_now();
    EXPECT_EQ(variable.get(), 2);
  };
  run([&]() -> Coro<> {
    co_await gather(child(), child());
    EXPECT_EQ(variable.get(), 0);
  });
}

}  // namespace
}  // namespace weft::test
