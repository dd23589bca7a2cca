#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <memory>
#include <thread>
#include <vector>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

constexpr int kRaces = scaled(40'000);

/// Calls each runner with every index, on a thread of its own. They meet often, to stay abreast.
template <class... Runners>
void race_over(int count, Runners... runners) {
  std::barrier abreast(sizeof...(runners));
  const std::array threads{std::jthread([&abreast, count, runners] {
    for (int i = 0; i < count; ++i) {
      if (i % 128 == 0) abreast.arrive_and_wait();
      runners(i);
    }
  })...};
}

TEST(FutureRaces, HaveExactlyOneWinner) {
  const std::vector<Promise<int>> promises(kRaces);
  std::vector<std::array<bool, 3>> won(kRaces);
  race_over(
      kRaces, [&](int i) { won[i][0] = promises[i].set_result(i); },
      [&](int i) { won[i][1] = promises[i].set_exception(TimeoutError()); },
      [&](int i) {
        won[i][2] = promises[i].get_future().cancel();
        EXPECT_TRUE(promises[i].get_future().done());
      });
  for (int i = 0; i < kRaces; ++i) {
    const Future<int> future = promises[i].get_future();
    ASSERT_EQ(std::ranges::count(won[i], true), 1);
    ASSERT_EQ(future.cancelled(), won[i][2]);
    ASSERT_TRUE(!won[i][1] || future.exception());
    ASSERT_TRUE(!won[i][0] || future.result() == i);
  }
}

TEST(FutureRaces, FreeTheValueWhoeverDropsTheLastHandle) {
  const auto token = std::make_shared<int>();
  std::vector<Promise<std::shared_ptr<int>>> promises(kRaces);
  std::vector<std::array<Future<std::shared_ptr<int>>, 2>> handles;
  for (const auto& promise : promises) {
    handles.push_back({promise.get_future(), promise.get_future()});
  }
  race_over(
      kRaces, [&](int i) { std::exchange(promises[i], {}).set_result(token); },
      [&](int i) { EXPECT_EQ(std::exchange(handles[i][0], {}).get(), token); },
      [&](int i) { handles[i][1] = {}; });
  EXPECT_EQ(token.use_count(), 1);
}

TEST(FutureRaces, KeepTheOrderOfCallbacksAddedDuringCompletion) {
  const std::vector<Promise<>> promises(kRaces);
  std::vector<int> next(kRaces);
  const Loop loop;
  race_over(
      kRaces, [&](int i) { promises[i].set_result(); },
      [&](int i) {
        for (int turn = 0; turn < 3; ++turn) {
          promises[i].get_future().add_done_callback(
              [&next, i, turn] { EXPECT_EQ(next[i]++, turn); }, loop);
        }
      });
  loop.run_once();
  EXPECT_EQ(std::ranges::count(next, 3), kRaces);
}

/// Work arrives from plain threads, so the executor must run by itself.
class Races : public OnEachExecutor {};
INSTANTIATE_TEST_SUITE_P(On, Races,
                         testing::Values(Kind::kLoopOnPool, Kind::kPoolOf1, Kind::kPoolOf4),
                         name_of);

TEST_P(Races, ADoneCallbackRunsOnceOrIsRemoved) {
  const std::vector<Promise<>> promises(kRaces);
  std::vector<std::atomic<int>> ends(kRaces);
  const auto add_and_remove = [&](int i) {
    const Future<> future = promises[i].get_future();
    const CallbackId id = future.add_done_callback([&ends, i] { ++ends[i]; }, executor());
    future.add_done_callback([&ends, i] { ++ends[i]; }, executor());
    if (future.remove_done_callback(id)) ++ends[i];
  };
  race_over(
      kRaces, add_and_remove, add_and_remove, [&](int i) { promises[i].set_result(); },
      [&](int i) { promises[i].get_future().cancel(); });
  finish();
  EXPECT_EQ(std::count(ends.begin(), ends.end(), 4), kRaces);
}

TEST_P(Races, AScheduledCallbackRunsOnceOrIsCancelled) {
  std::vector<std::atomic<int>> ends(kRaces);
  const auto schedule = [&](int i) {
    const auto end = [&ends, i] { ++ends[i]; };
    const Handle handle = i % 2 == 0 ? executor().call_soon(end) : executor().call_later(1ns, end);
    if (handle.cancel()) end();
  };
  race_over(kRaces, schedule, schedule);
  finish();
  EXPECT_EQ(std::count(ends.begin(), ends.end(), 2), kRaces);
}

Coro<> wait_in_every_way(Future<> signal, int way) {
  co_await propagate(signal);
  if (way == 1) co_await propagate(yield_now());
  if (way == 2) co_await propagate(sleep(1us));
  if (way == 3) co_await propagate(gather(after_turns(1, 0), at_once(0)));
}

TEST_P(Races, ATaskEndsCancelledExactlyWhenACancelWasAccepted) {
  const std::vector<Promise<>> promises(kRaces);
  std::vector<Task<>> tasks;
  for (int i = 0; i < kRaces; ++i) {
    tasks.push_back(executor().create_task(wait_in_every_way(promises[i].get_future(), i % 4)));
  }
  std::vector<std::atomic<int>> accepted(kRaces);
  const auto cancel = [&](int i) {
    if (tasks[i].cancel(i % 3 == 0 ? "why" : "")) return static_cast<void>(++accepted[i]);
    EXPECT_TRUE(tasks[i].done());
  };
  race_over(kRaces, [&](int i) { promises[i].set_result(); }, cancel, cancel);
  for (int i = 0; i < kRaces; ++i) {
    ASSERT_EQ(run(settle(tasks[i])).cancelled(), accepted[i] > 0) << i;
    ASSERT_EQ(tasks[i].cancelling(), accepted[i]);
  }
}

TEST_P(Races, ACancelReachesATaskThatIsAboutToWaitForever) {
  const auto doomed = [](int turns) -> Coro<> {
    co_await propagate(after_turns(turns, 0));
    co_await propagate(gather(forever(), forever()));
  };
  const auto start_and_cancel = [&](int i) {
    const Task<> task = executor().create_task(doomed(i % 4));
    for (const TimePoint end = executor().now() + i % 64 * 200ns; executor().now() < end;) {
    }
    EXPECT_TRUE(task.cancel());
    EXPECT_THROW(task.get(), CancelledError);
  };
  race_over(kRaces / 10, start_and_cancel, start_and_cancel);
}

TEST_P(Races, WorkHandedInDuringShutdownRunsOrIsVisiblyRefused) {
  const Executor target = executor();
  std::vector<Task<int>> tasks(kRaces / 4);
  std::vector<Handle> handles(tasks.size());
  std::vector<std::atomic<bool>> ran(tasks.size());
  race_over(
      kRaces / 4, [&](int i) { tasks[i] = target.create_task(after_turns(1, i)); },
      [&](int i) { handles[i] = target.post([&ran, i] { ran[i] = true; }); },
      [&](int i) {
        if (i == kRaces / 8) finish();
      });
  for (int i = 0; i < kRaces / 4; ++i) {
    ASSERT_TRUE(tasks[i].cancelled() || tasks[i].result() == i);
    ASSERT_NE(ran[i], handles[i].cancelled());
  }
}

}  // namespace
}  // namespace weft::test
