// Planted bugs, each beside its repair.

#include <set>
#include <sstream>

#include "debug/programs.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

/// Expects that some seeds pass, that one fails, and that it fails in the same way each time.
template <class F>
std::string replayed_failure(const F& program) {
  const std::optional<FailedRun> failed = explore(program);
  if (!failed) return "no run failed";
  std::string found = describe(failed->exception);
  for (int replay = 0; replay < 3; ++replay) {
    try {
      simulate(program, {.seed = failed->seed});
      ADD_FAILURE() << "the seed did not replay";
    } catch (...) {
      EXPECT_EQ(describe(std::current_exception()), found);
    }
  }
  int passes = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    passes += explore(program, {.runs = 1, .first_seed = seed}) ? 0 : 1;
  }
  EXPECT_GT(passes, 0) << "the bug does not depend on the order";
  return found;
}

template <class F>
void expect_no_failure(const F& program) {
  if (const auto failed = explore(program)) ADD_FAILURE() << *failed;
}

Coro<> deposit(int& balance, Lock* lock) {
  Lock::Guard guard;
  if (lock != nullptr) guard = co_await lock->scoped();
  const int before = balance;
  co_await yield_now();
  balance = before + 1;
}

Coro<> two_deposits(bool locked) {
  int balance = 0;
  Lock lock;
  Lock* const used = locked ? &lock : nullptr;
  co_await gather(deposit(balance, used), deposit(balance, used));
  if (balance != 2) throw std::runtime_error("an update was lost");
}

TEST(Explore, FindsALostUpdate) {
  EXPECT_TRUE(contains(replayed_failure([] { return two_deposits(false); }), "update was lost"));
  expect_no_failure([] { return two_deposits(true); });
}

Coro<> lock_both(Lock& first, Lock& second) {
  const auto outer = co_await first.scoped();
  const auto inner = co_await second.scoped();
}

Coro<> two_transfers(bool same_order) {
  Lock a;
  Lock b;
  const Task<> left = create_task(lock_both(a, b), {.name = "left"});
  Coro<> other = same_order ? lock_both(a, b) : lock_both(b, a);
  const Task<> right = create_task(std::move(other), {.name = "right"});
  co_await gather(left, right);
}

// No task waits between its two locks: only a yield at an await that is ready exposes this.
TEST(Explore, FindsALockOrderDeadlock) {
  EXPECT_TRUE(contains(replayed_failure([] { return two_transfers(false); }),
                       "deadlock: task #2 \"left\"\n"
                       "  waits for a Lock #5\n"
                       "  waits for task #3 \"right\"\n"
                       "  waits for a Lock #6\n"
                       "  waits for task #2 \"left\"\n"));
  expect_no_failure([] { return two_transfers(true); });
}

Coro<> use_permit(Semaphore& permits, bool guarded) {
  if (guarded) {
    const auto guard = co_await permits.scoped();
    co_await yield_now();
  } else {
    co_await permits.acquire();
    co_await yield_now();
    permits.release();
  }
}

Coro<> cancel_a_user(bool guarded) {
  Semaphore permits(1);
  const Task<> user = create_task(use_permit(permits, guarded));
  co_await yield_now();
  user.cancel();
  static_cast<void>(co_await settle(user));
  if (permits.locked()) throw std::runtime_error("a permit has leaked");
}

TEST(Explore, FindsACancelThatLeaksAResource) {
  EXPECT_TRUE(contains(replayed_failure([] { return cancel_a_user(false); }), "permit has leaked"));
  expect_no_failure([] { return cancel_a_user(true); });
}

Coro<> set_flag(bool& flag) {
  flag = true;
  co_return;
}

// An even choice at each step would find this once in 2^100 runs.
TEST(Explore, FindsABugThatNeedsOneTaskToWaitForAHundredSteps) {
  const auto program = []() -> Coro<> {
    bool ready = false;
    const Task<> setter = create_task(set_flag(ready));
    for (int i = 0; i < 100; ++i) co_await yield_now();
    const bool was_ready = ready;
    co_await setter;
    if (!was_ready) throw std::runtime_error("not ready");
  };
  EXPECT_TRUE(contains(replayed_failure(program), "not ready"));
}

Coro<> append(std::string& order, char letter) {
  order += letter;
  co_return;
}

TEST(Explore, TriesEveryOrderOfFourChildren) {
  std::set<std::string> orders;
  expect_no_failure([&]() -> Coro<> {
    std::string order;
    co_await gather(append(order, 'a'), append(order, 'b'), append(order, 'c'), append(order, 'd'));
    orders.insert(order);
  });
  EXPECT_EQ(orders.size(), 24U);
}

TEST(Explore, TriesBothEndsOfATieBetweenASleepAndItsTimeout) {
  std::set<bool> outcomes;
  expect_no_failure([&]() -> Coro<> {
    const Outcome<> outcome = co_await settle(timeout(1s, sleep(1s)));
    outcomes.insert(outcome.ok());
  });
  EXPECT_EQ(outcomes.size(), 2U);
}

TEST(Explore, StopsAtTheFirstFailureAndNamesItsSeed) {
  int runs = 0;
  const auto failed = explore(
      [&]() -> Coro<> {
        if (++runs == 3) throw std::runtime_error("third");
        co_return;
      },
      {.runs = 10, .first_seed = 40});
  ASSERT_TRUE(failed);
  EXPECT_EQ(runs, 3);
  std::ostringstream text;
  text << *failed;
  EXPECT_EQ(text.str(), "seed 42 fails with std::runtime_error: third");
}

}  // namespace
}  // namespace weft::test
