// What becomes of the memory of a burst of tasks. Under a sanitizer nothing is kept.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>
#include <vector>

#include "sched/heap.hpp"
#include "support/actors.hpp"
#include "support/executors.hpp"
#include "task/scarcity.hpp"

namespace weft::test {
namespace {

class FreedBlocks : public OnEachExecutor {
 protected:
  static constexpr std::int64_t kBurst = 50'000;
  static constexpr std::size_t kSize = 256;

  void SetUp() override {
    if (detail::is_sanitized()) GTEST_SKIP();
    OnEachExecutor::SetUp();
  }

  void take(std::size_t size = kSize) {
    for (void*& block : blocks) block = detail::allocate(size);
  }
  void give_back(std::size_t size = kSize) {
    for (void* const block : blocks) detail::deallocate(block, size);
  }
  [[nodiscard]] std::int64_t held() const { return blocks_in_use() - before_; }

  std::vector<void*> blocks{kBurst};

 private:
  std::int64_t before_ = blocks_in_use();
};
INSTANTIATE_TEST_SUITE_P(On, FreedBlocks, testing::Values(Kind::kLoop, Kind::kPoolOf1), name_of);

TEST_P(FreedBlocks, ServeTheNextBurst) {
  run([&]() -> Coro<> {
    take();
    std::ranges::sort(blocks);
    give_back();
    EXPECT_GE(held(), kBurst);
    take();
    EXPECT_LT(held(), kBurst + kBurst / 10);
    give_back();
    co_return;
  });
}

TEST_P(FreedBlocks, MakeWayForAnotherSize) {
  run([&]() -> Coro<> {
    take();
    give_back();
    take(5 * kSize);
    EXPECT_LT(held(), kBurst + kBurst / 10);
    give_back(5 * kSize);
    co_return;
  });
}

TEST_P(FreedBlocks, GoBackToTheHeapIfTheyAreInNoOrder) {
  run([&]() -> Coro<> {
    take();
    std::ranges::shuffle(blocks, std::minstd_rand(1));
    give_back();
    EXPECT_LT(held(), kBurst / 10);
    co_return;
  });
}

// It fails by never ending.
TEST_P(FreedBlocks, GoBackToTheHeapWhileTheExecutorIsIdle) {
  run([&]() -> Coro<> {
    take();
    give_back();
    const Promise<> returned;
    const std::jthread watcher([&] {
      while (held() > kBurst / 10) std::this_thread::sleep_for(10ms);
      returned.set_result();
    });
    co_await returned.get_future();
    EXPECT_LE(held(), kBurst / 10);
  });
}

TEST_P(FreedBlocks, GoBackToTheHeapWhenTheirThreadLeavesTheExecutor) {
  run([&]() -> Coro<> {
    take();
    give_back();
    co_return;
  });
  if (!serial()) finish();  // A loop's thread has left it already.
  EXPECT_LT(held(), kBurst / 10);
}

TEST_P(FreedBlocks, GoBackToTheHeapFromOutsideTheExecutor) {
  run([&]() -> Coro<> {
    take();
    co_return;
  });
  give_back();
  EXPECT_LT(held(), kBurst / 10);
}

}  // namespace
}  // namespace weft::test
