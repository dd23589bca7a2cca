#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <weft/shield.hpp>
#include <weft/timeout.hpp>
#include <weft/uncancellable.hpp>
#include <weft/wait_for.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

WEFT_SUITE(Shields);

TEST_P(Shields, PassOnAValueOrAnError) {
  run([]() -> Coro<> {
    EXPECT_GIVES(1, shield(after_turns(2, 1)));
    EXPECT_ENDS("boom", shield(failing("boom")));
    EXPECT_ENDS("ok", shield(sleep(1ms)));
    const auto box =
        co_await shield([]() -> Coro<std::unique_ptr<int>> { co_return std::make_unique<int>(2); });
    EXPECT_EQ(*box, 2);
  });
}

TEST_P(Shields, EndTheWaitButNotTheWork) {
  run([]() -> Coro<> {
    const Promise<int> promise;
    const Task<int> work = create_task(promise.get_future());
    const Task<int> waiter = create_task(shield(work), {.eager_start = true});
    waiter.cancel();
    EXPECT_ENDS("cancelled", waiter);
    EXPECT_TRUE(promise.set_result(3));
    EXPECT_GIVES(3, work);
  });
}

TEST_P(Shields, AreCancelledWithTheWork) {
  run([]() -> Coro<> {
    const Task<int> work = create_task(forever());
    const Future<int> outer = ensure_future(shield(work));
    work.cancel();
    EXPECT_ENDS("cancelled", outer);
  });
}

TEST_P(Shields, ReportAnErrorThatComesAfterTheWaiterLeft) {
  run([]() -> Coro<> {
    const Promise<> go;
    const Task<int> work = create_task(fail_after(go.get_future(), "late"));
    ensure_future(shield(work)).cancel();
    go.set_result();
    while (!work.done()) co_await yield_now();
  });
  EXPECT_EQ(finish().size(), 1U);
}

WEFT_SUITE(Uncancellables);

TEST_P(Uncancellables, PassOnAValueOrAnError) {
  run([]() -> Coro<> {
    EXPECT_GIVES(1, uncancellable(after_turns(2, 1)));
    EXPECT_ENDS("boom", uncancellable(failing("boom")));
  });
}

TEST_P(Uncancellables, DeliverACancelWhenTheWorkHasEnded) {
  run([]() -> Coro<> {
    const Promise<> go;
    bool ended = false;
    const auto work = [&]() -> Coro<> {
      co_await go.get_future();
      ended = true;
    };
    const Task<> waiter = create_task(uncancellable(work), {.eager_start = true});
    waiter.cancel("why");
    co_await after_turns(5, 0);
    EXPECT_FALSE(waiter.done());
    go.set_result();
    EXPECT_ENDS("cancelled: why", waiter);
    EXPECT_TRUE(ended);
  });
}

WEFT_SUITE(Callables);

/// A closure that dies with the expression that passes it on, before it has run.
auto short_lived() {
  return [text = std::string(100, 'x')]() -> Coro<int> {
    co_await yield_now();
    co_return static_cast<int>(text.rfind('x'));
  };
}

TEST_P(Callables, AreKeptAsLongAsTheirCoroutine) {
  run([]() -> Coro<> {
    // `moved` leaves the named closure empty, and is the spelling that g++ 12 accepts.
    const auto expect_kept = [](auto start) -> Coro<> {
      auto closure = std::optional(short_lived());
      auto awaitable = start(moved(*closure));
      closure.reset();
      EXPECT_GIVES(99, std::move(awaitable));
    };
    co_await expect_kept([](auto f) { return create_task(f); });
    co_await expect_kept([](auto f) { return ensure_future(f); });
    co_await expect_kept([](auto f) { return shield(f); });
    co_await expect_kept([](auto f) { return uncancellable(f); });
    co_await expect_kept([](auto f) { return wait_for(f, 1h); });
    co_await expect_kept([](auto f) { return timeout(1h, f); });
    auto first = short_lived();
    auto second = short_lived();
    auto both = gather(moved(first), settle(moved(second)));
    const auto [plain, settled] = co_await std::move(both);
    EXPECT_EQ(plain, 99);
    EXPECT_EQ(settled.value(), 99);
  });
}

}  // namespace
}  // namespace weft::test
