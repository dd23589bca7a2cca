// g++ 12 lays this coroutine out so that its body never runs.

#include <gtest/gtest.h>

#include <weft/coro.hpp>

namespace {

weft::Coro<bool> yes() { co_return true; }

weft::Coro<int> awaits_in_condition() {
  if (co_await yes()) co_return 1;
  co_return 0;
}

TEST(Gcc12DeathTest, AMiscompiledCoroutineStopsTheProgramWithTheCause) {
  EXPECT_DEATH(static_cast<void>(awaits_in_condition()), "g\\+\\+ 12 has miscompiled a coroutine");
}

}  // namespace
