#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>
#include <vector>
#include <weft/detail/sched/fork_deque.hpp>
#include <weft/detail/sched/ready_queue.hpp>

#include "support/actors.hpp"

namespace weft::test {
namespace {

constexpr detail::Position kAboutToWrap = ~detail::Position{0} - 5;

struct CountedJob : detail::Job {
  CountedJob()
      : Job([](Job& job, detail::Fate) noexcept { ++static_cast<CountedJob&>(job).runs; }) {}
  std::atomic<int> runs{0};
};

/// The owner pushes and pops, never holding more than `most` jobs, while three thieves steal.
template <class Queue, class Steal>
void expect_each_job_runs_once(std::size_t capacity, std::int64_t most, Steal steal) {
  Queue queue(capacity, kAboutToWrap);
  std::vector<CountedJob> jobs(scaled(200'000));
  {
    std::array<std::jthread, 3> thieves;
    for (std::jthread& thief : thieves) {
      thief = std::jthread([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) queue.empty() ? std::this_thread::yield() : steal(queue);
      });
    }
    const auto drain_to = [&queue](std::int64_t size) {
      while (queue.size() > size) {
        if (detail::Job* const job = queue.pop()) job->run();
      }
    };
    for (CountedJob& job : jobs) {
      queue.push(job);
      if (queue.size() >= most) drain_to((&job - jobs.data()) % most);
    }
    drain_to(0);
  }
  EXPECT_TRUE(std::ranges::all_of(jobs, [](const CountedJob& job) { return job.runs == 1; }));
}

constexpr std::array<std::pair<std::size_t, std::int64_t>, 3> kShapes{{{2, 2}, {4, 4}, {2, 1000}}};

TEST(ForkDeque, GivesEachJobToOneThreadWhileItWrapsAndGrows) {
  for (const auto& [capacity, most] : kShapes) {
    expect_each_job_runs_once<detail::ForkDeque>(capacity, most, [](detail::ForkDeque& queue) {
      if (detail::Job* const job = queue.steal()) job->run();
    });
  }
}

using enum detail::ReadyQueue::IfOvertaken;

TEST(ReadyQueue, GivesEachJobToOneThreadWhileItWrapsAndGrows) {
  for (const auto& [capacity, most] : kShapes) {
    expect_each_job_runs_once<detail::ReadyQueue>(capacity, most, [](detail::ReadyQueue& queue) {
      std::array<detail::Job*, 8> room{};
      for (const auto overtaken : {kGiveUp, kTakeTheRest}) {
        for (detail::Job* const job : queue.steal_half(room, overtaken)) job->run();
      }
    });
  }
}

TEST(ForkDeque, GivesItsOwnerTheNewestAndAThiefTheOldest) {
  detail::ForkDeque queue(2, kAboutToWrap);
  std::array<CountedJob, 10> jobs;
  for (CountedJob& job : jobs) queue.push(job);
  for (std::size_t i = 0; i < jobs.size() / 2; ++i) {
    EXPECT_EQ(queue.steal(), &jobs[i]);
    EXPECT_EQ(queue.pop(), &jobs[jobs.size() - 1 - i]);
  }
  EXPECT_EQ(queue.pop(), nullptr);
  EXPECT_EQ(queue.steal(), nullptr);
}

TEST(ReadyQueue, GivesAThiefTheOlderHalf) {
  detail::ReadyQueue queue(2, kAboutToWrap);
  std::array<CountedJob, 9> jobs;
  for (CountedJob& job : jobs) queue.push(job);
  std::array<detail::Job*, 9> room{};
  ASSERT_EQ(queue.steal_half(room, kGiveUp).size(), 5U);
  for (std::size_t i = 0; i < jobs.size(); ++i) EXPECT_EQ(i < 5 ? room[i] : queue.pop(), &jobs[i]);
  EXPECT_EQ(queue.pop(), nullptr);
}

}  // namespace
}  // namespace weft::test
