#include <gtest/gtest.h>

#include <filesystem>
#include <iterator>
#include <memory>
#include <new>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>
#include <weft/shield.hpp>
#include <weft/wait.hpp>
#include <weft/wait_for.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"
#include "task/scarcity.hpp"

namespace weft::test {
namespace {

class FlatMemory : public OnEachExecutor {
 protected:
  template <class Step>
  void expect_flat_over(int rounds, Step step) {
    run([&]() -> Coro<> {
      const std::int64_t before = blocks_in_use();
      for (int i = 0; i < rounds; ++i) std::ignore = co_await settle(step());
      EXPECT_LT(blocks_in_use() - before, rounds / 20);
    });
  }
};
INSTANTIATE_TEST_SUITE_P(On, FlatMemory, testing::Values(Kind::kLoop, Kind::kPoolOf1), name_of);

TEST_P(FlatMemory, AfterAMillionLongTimeoutsThatFinishAtOnce) {
  expect_flat_over(kMillion, [] { return wait_for(at_once(1), 1h); });
}

TEST_P(FlatMemory, ForAFutureThatOutlivesAMillionWaiters) {
  const Promise<> promise;
  const Future<> future = promise.get_future();
  expect_flat_over(kMillion, [&] { return wait_for(shield(future), 0s); });
  EXPECT_FALSE(future.done());
}

TEST_P(FlatMemory, ForAFutureThatManyWaitsGiveUpOn) {
  const Promise<> promise;
  const std::vector futures{promise.get_future()};
  expect_flat_over(kMillion / 10, [&] { return wait(futures, {.timeout = 0s}); });
}

TEST(ProducerAndConsumer, OnDifferentThreadsRunInBoundedMemory) {
  const Pool producer({.workers = 1});
  const Pool consumer({.workers = 1});
  constexpr int kBatch = 1000;
  constexpr int kBatches = kMillion / 4 / kBatch;
  producer.run([&]() -> Coro<> {
    const std::int64_t before = blocks_in_use();
    for (int batch = 0; batch < kBatches; ++batch) {
      // Each frame and task is allocated here, and freed over there.
      for (int i = 1; i < kBatch; ++i) consumer.create_task(at_once(i));
      co_await consumer.create_task(at_once(0));
    }
    EXPECT_LT(blocks_in_use() - before, kBatches * kBatch / 10);
  });
}

Coro<int> hold_for_a_turn(std::shared_ptr<int> /*token*/) {
  co_await propagate(yield_now());
  co_return 1;
}

/// Awaits what `make` gives while memory is short. Gives the number of coroutines left behind.
template <class Make>
Coro<long> await_in_shortage(Make make, int granted, bool& enough) {
  const auto token = std::make_shared<int>();
  try {
    const MemoryShortage shortage(granted);
    co_await make(token);
    enough = true;
  } catch (const std::bad_alloc&) {
  }
  co_return token.use_count() - 1;
}

/// Makes each allocation in turn the first to fail, until the awaitable gets all that it needs.
template <class Make>
void expect_clean_failures(Make make) {
  for (const bool on_pool : {false, true}) {
    int granted = 0;
    bool enough = false;
    while (!enough) {
      // On a new thread, whose block cache is empty.
      std::jthread([&] {
        Coro<long> attempt = await_in_shortage(make, granted, enough);
        const long left =
            on_pool ? Pool({.workers = 1}).run(std::move(attempt)) : Loop().run(std::move(attempt));
        EXPECT_EQ(left, 0) << granted;
      }).join();
      ++granted;
    }
    EXPECT_GT(granted, 1) << "nothing ever failed";
  }
}

using Token = const std::shared_ptr<int>&;

TEST(NoMemory, FailsCreateTask) {
  expect_clean_failures(
      [](Token token) { return create_task(hold_for_a_turn(token), {.name = "named"}); });
}

TEST(NoMemory, FailsAGatherOnceItsChildrenHaveEnded) {
  expect_clean_failures([](Token token) {
    return gather(hold_for_a_turn(token), hold_for_a_turn(token), hold_for_a_turn(token));
  });
}

TEST(NoMemory, FailsAGatherThatIsAFutureOnceItsChildrenHaveEnded) {
  expect_clean_failures([](Token token) {
    std::vector<Coro<int>> children;
    for (int i = 0; i < 20; ++i) children.push_back(hold_for_a_turn(token));
    return ensure_future(
        gather(gather(std::move(children)), hold_for_a_turn(token), hold_for_a_turn(token)));
  });
}

TEST(NoMemory, DoesNotStopACancelATimeoutOrABrokenPromise) {
  Loop().run([]() -> Coro<> {
    Task<int> chain = create_task(forever());
    for (int i = 0; i < 100; ++i) chain = create_task(chain);
    const Task<int> timed = create_task(wait_for(forever(), 1ms));
    std::optional<Promise<>> promise(std::in_place);
    const Future<> broken = promise->get_future();
    co_await yield_now();
    {
      const MemoryShortage shortage(0);
      chain.cancel();
      promise.reset();
      std::ignore = co_await settle(chain);
      std::ignore = co_await settle(timed);
    }
    EXPECT_TRUE(chain.cancelled());
    EXPECT_THROW(timed.result(), TimeoutError);
    EXPECT_THROW(broken.result(), BrokenPromise);
  });
}

TEST(NoMemory, CanBeOutlivedAnyNumberOfTimes) {
  constexpr std::size_t kMegabyte = 1 << 20;
  const MemoryShortage shortage(0);
  for (int time = 0; time < 100; ++time) {
    auto* const block = static_cast<char*>(detail::allocate_essential(kMegabyte));
    ASSERT_NE(block, nullptr);
    block[kMegabyte - 1] = 1;
    detail::deallocate(block, kMegabyte);
  }
}

TEST(NoMemory, DoesNotStopAShutdown) {
  auto pool = std::make_unique<Pool>(PoolOptions{.workers = 2});
  const Loop loop(*pool);
  const Task<int> on_pool = pool->create_task(forever());
  const Task<int> on_loop = loop.create_task(forever());
  {
    const MemoryShortage shortage(0);
    pool.reset();
  }
  EXPECT_TRUE(on_pool.cancelled() && on_loop.cancelled());
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

TEST(LoopWithoutIo, HoldsNoDescriptor) {
  const auto before = open_descriptors();
  Loop().run([&]() -> Coro<> {
    co_await sleep(1ms);
    EXPECT_EQ(open_descriptors(), before);
  });
}

TEST(NoMemory, FailsAPoolAndLeavesNothingOpen) {
  const std::ptrdiff_t before = open_descriptors();
  int granted = 0;
  for (std::optional<Pool> pool; !pool; ++granted) {
    try {
      const MemoryShortage shortage(granted);
      pool.emplace(PoolOptions{.workers = 3});
    } catch (const std::bad_alloc&) {
    }
  }
  EXPECT_GT(granted, 1);
  EXPECT_EQ(open_descriptors(), before);
}

TEST(NoThreads, FailsAPoolAndLeavesNothingOpen) {
  const std::ptrdiff_t before = open_descriptors();
  for (int granted = 0; granted < 3; ++granted) {
    refuse_thread_after(granted);
    EXPECT_THROW(Pool({.workers = 3}), std::system_error);
  }
  EXPECT_EQ(open_descriptors(), before);
  EXPECT_EQ(Pool({.workers = 3}).run(fib(10)), 55);
}

}  // namespace
}  // namespace weft::test
