#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <atomic>
#include <functional>
#include <stdexcept>
#include <weft/tbb.hpp>

#include "io/io_support.hpp"

namespace weft::test {

WEFT_SUITE(ToTbb);

TEST_P(ToTbb, GivesTheValueOrTheExceptionOnTheTasksExecutor) {
  run([this]() -> Coro<> {
    const auto add_up = [] {
      const auto add = [](const tbb::blocked_range<long>& range, long sum) {
        for (long i = range.begin(); i != range.end(); ++i) sum += i;
        return sum;
      };
      return tbb::parallel_reduce(tbb::blocked_range<long>(0, 100'000), 0L, add, std::plus<>());
    };
    EXPECT_EQ(co_await to_tbb(add_up), 4'999'950'000);
    EXPECT_EQ(current_executor(), executor());
    const auto fail = [] { tbb::parallel_for(0, 9, [](int) { throw std::range_error("part"); }); };
    EXPECT_THROW(co_await to_tbb(fail), std::range_error);
  });
}

TEST_P(ToTbb, UsesTheGivenArenaAndLeavesTheWorkerFree) {
  run([]() -> Coro<> {
    tbb::task_arena arena(1, 0);
    const Promise<> promise;
    const auto call = started(to_tbb(arena, [&] {
      promise.get_future().get();
      return tbb::this_task_arena::max_concurrency();
    }));
    co_await yield_now();
    promise.set_result();
    EXPECT_EQ(co_await call, 1);
  });
}

TEST_P(ToTbb, CancelsTheAlgorithmAndWaitsForIt) {
  run([]() -> Coro<> {
    Event running;
    bool returned = false;
    const auto endless = [&] {
      const auto part = [&](const tbb::blocked_range<long>& /*range*/) { running.set(); };
      tbb::parallel_for(tbb::blocked_range<long>(0, 1L << 60), part, tbb::simple_partitioner());
      returned = true;
    };
    const Task<> call = create_task(to_tbb(endless));
    co_await running.wait();
    call.cancel();
    EXPECT_TRUE((co_await settle(call)).cancelled());
    EXPECT_TRUE(returned);

    for (int round = 0; round < 100; ++round) {
      const Task<> early = started(to_tbb(endless));
      early.cancel();
      EXPECT_TRUE((co_await settle(early)).cancelled());
    }
  });
}

}  // namespace weft::test
