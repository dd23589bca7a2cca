#include "sched/timer_queue.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <limits>
#include <random>
#include <set>
#include <utility>
#include <weft/time.hpp>

#include "support/actors.hpp"

namespace weft::test {
namespace {

using OnArm = detail::TimerQueue::OnArm;

struct NumberedTimer : detail::Timer {
  NumberedTimer(std::size_t position, TimePoint when)
      : Timer(&note, Kind::kOrdinary), number(position) {
    deadline = when;
  }
  static void note(Job& job, detail::Fate fate) noexcept {
    static_cast<NumberedTimer&>(job).discards += fate == detail::Fate::kDiscard ? 1 : 0;
  }
  std::size_t number;
  int discards = 0;
};

TEST(TimerQueue, AgreesWithASortedSet) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    // Spans of every magnitude; the small ones make ties.
    const auto span = [&] {
      const std::uint64_t limit = std::uint64_t{1} << random() % (seed + 12);
      return TimePoint::duration(random() % limit);
    };
    std::deque<NumberedTimer> timers;
    detail::TimerQueue queue;
    std::set<std::pair<TimePoint, std::size_t>> armed;
    TimePoint now;
    for (int step = 0; step < scaled(4000); ++step) {
      const auto choice = random() % 8;
      if (choice < 5 || timers.empty()) {
        const TimePoint when = choice == 0 ? now - span() : now + span();
        const bool earliest = when < queue.next_deadline();
        armed.emplace(when, timers.size());
        ASSERT_EQ(queue.arm(timers.emplace_back(timers.size(), when)),
                  earliest ? OnArm::kEarliest : OnArm::kArmed);
      } else if (choice < 7) {
        NumberedTimer& timer =
            timers[timers.size() - 1 - random() % std::min<std::size_t>(timers.size(), 20)];
        ASSERT_EQ(timer.disarm(), armed.erase({timer.deadline, timer.number}) == 1);
      } else {
        detail::JobList due;
        queue.expire(now += span(), due);
        for (detail::Job* job = due.take_all(); job != nullptr; job = job->next) {
          ASSERT_FALSE(armed.empty());
          ASSERT_LE(armed.begin()->first, now);
          ASSERT_EQ(static_cast<NumberedTimer*>(job)->number, armed.begin()->second);
          armed.erase(armed.begin());
        }
        ASSERT_GT(queue.next_deadline(), now);
      }
      ASSERT_LE(queue.next_deadline(), armed.empty() ? kNever : armed.begin()->first);
      ASSERT_EQ(queue.next_deadline() == kNever, armed.empty());
    }
  }
}

TEST(TimerQueue, DiscardsEveryTimerWhenClosedAndRefusesMore) {
  detail::TimerQueue queue;
  std::deque<NumberedTimer> timers;
  for (const TimePoint when : {kNever, TimePoint(1h), TimePoint(), TimePoint::min()}) {
    EXPECT_NE(queue.arm(timers.emplace_back(0, when)), OnArm::kRefused);
  }
  queue.close();
  for (NumberedTimer& timer : timers) {
    EXPECT_EQ(timer.discards, 1);
    EXPECT_FALSE(timer.disarm());
  }
  EXPECT_EQ(queue.arm(timers.front()), OnArm::kRefused);
}

TEST(Delays, RoundUpAndNeverOverflow) {
  using Seconds = std::chrono::duration<double>;
  EXPECT_EQ(Delay(Seconds(1e-12)).after({}), TimePoint(1ns));
  EXPECT_EQ(Delay(std::optional(2s)).after(TimePoint(1s)), TimePoint(3s));
  EXPECT_EQ(Delay(1h).after(kNever - 1s), kNever);
  EXPECT_TRUE(Delay(-1s).zero());
  EXPECT_TRUE(Delay(std::chrono::hours::min()).zero());
  EXPECT_TRUE(Delay(std::chrono::hours::max()).endless());
  EXPECT_TRUE(Delay(std::chrono::nanoseconds::max()).endless());
  EXPECT_TRUE(Delay(Seconds(std::numeric_limits<double>::infinity())).endless());
  EXPECT_TRUE(Delay(std::nullopt).endless());
  EXPECT_THROW(Delay{Seconds(std::numeric_limits<double>::quiet_NaN())}, std::invalid_argument);
}

}  // namespace
}  // namespace weft::test
