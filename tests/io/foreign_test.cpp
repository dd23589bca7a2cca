#include <coroutine>
#include <memory>
#include <stdexcept>
#include <thread>

#include "io/io_support.hpp"

namespace weft::test {
namespace {

/// Another library's awaitable, which resumes its awaiter on a new thread once `gate` is done.
struct OnAThreadOfItsOwn {
  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> handle) const {
    *thread = std::jthread([handle, gate = gate] {
      if (gate != nullptr) gate->get();
      handle.resume();
    });
  }
  std::unique_ptr<std::thread::id> await_resume() const {
    if (fails) throw std::range_error("foreign");
    return std::make_unique<std::thread::id>(std::this_thread::get_id());
  }

  std::jthread* thread;
  const Future<>* gate = nullptr;
  bool fails = false;
};

struct NeverSuspends {
  struct Awaiter {
    bool await_ready() const noexcept { return false; }
    bool await_suspend(std::coroutine_handle<> /*handle*/) const noexcept { return false; }
    int await_resume() const noexcept { return 1; }
  };
  Awaiter operator co_await() const noexcept { return {}; }
};

}  // namespace

WEFT_SUITE(ForeignAwaitables);

TEST_P(ForeignAwaitables, BringTheTaskBackToItsOwnExecutor) {
  run([this]() -> Coro<> {
    const ContextVar<int> variable;
    variable.set(5);
    for (int round = 0; round < 50; ++round) {
      std::jthread thread;
      const auto resumed_on = co_await OnAThreadOfItsOwn{&thread};
      EXPECT_EQ(*resumed_on, thread.get_id());
      EXPECT_NE(*resumed_on, std::this_thread::get_id());
      EXPECT_EQ(current_executor(), executor());
      EXPECT_EQ(variable.get(), 5);
    }
  });
}

TEST_P(ForeignAwaitables, PassTheirExceptionOn) {
  run([]() -> Coro<> {
    std::jthread thread;
    const OnAThreadOfItsOwn failing{.thread = &thread, .fails = true};
    EXPECT_THROW(co_await failing, std::range_error);
  });
}

TEST_P(ForeignAwaitables, DelayACancelUntilTheyEnd) {
  run([]() -> Coro<> {
    const Promise<> opener;
    const Future<> gate = opener.get_future();
    std::jthread thread;
    const auto task = started(OnAThreadOfItsOwn{&thread, &gate});
    EXPECT_TRUE(task.cancel());
    co_await yield_now();
    EXPECT_FALSE(task.done());
    opener.set_result();
    EXPECT_TRUE((co_await settle(task)).cancelled());
  });
}

TEST_P(ForeignAwaitables, UseNoStackWhenTheyAreReady) {
  run([]() -> Coro<> {
    int sum = 0;
    for (int i = 0; i < 100'000; ++i) sum += co_await NeverSuspends{};
    EXPECT_EQ(sum, 100'000);
  });
}

}  // namespace weft::test
