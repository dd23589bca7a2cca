// Gathers that are deeper than the native stack, or wide enough for several workers to share.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>
#include <weft/context.hpp>
#include <weft/dump.hpp>
#include <weft/parallel.hpp>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

constexpr int kDepth = scaled(100'000);

WEFT_SUITE(GatherChains);

/// Gives `depth` more than the leaf. Each level has its own width, and place for the rest.
Coro<int> chain(int depth, Coro<int> leaf) {
  if (depth == 0) co_return co_await propagate(std::move(leaf));
  Coro<int> rest = chain(depth - 1, std::move(leaf));
  const auto choice = std::minstd_rand(depth * 7919U)() % 16;
  if (choice < 4) co_return 1 + co_await propagate(std::move(rest));
  if (choice < 12) {
    Coro<int> other = at_once(1);
    if (choice < 8) std::swap(rest, other);
    const auto [a, b] = co_await propagate(gather(std::move(rest), std::move(other)));
    co_return a + b;
  }
  std::vector<Coro<int>> children;
  for (int i = choice == 12 ? 20 : 3; i > 0; --i) children.push_back(at_once(i == 1 ? 1 : 0));
  children.insert(children.begin() + depth % std::ssize(children), std::move(rest));
  const std::vector<int> values = co_await propagate(gather(std::move(children)));
  co_return std::reduce(values.begin(), values.end());
}

TEST_P(GatherChains, RunEachChildOnceHoweverTheLeafEnds) {
  run([]() -> Coro<> {
    EXPECT_GIVES(kDepth + 5, chain(kDepth, at_once(5)));
    EXPECT_GIVES(kDepth + 5, chain(kDepth, after_turns(2, 5)));
    EXPECT_ENDS("boom", chain(kDepth, failing("boom")));
    const auto [a, b] =
        co_await gather(chain(kDepth, at_once(1)), chain(kDepth, after_turns(1, 2)));
    EXPECT_EQ(std::tuple(a, b), std::tuple(kDepth + 1, kDepth + 2));
  });
}

Coro<int> count_tasks() { co_return static_cast<int>(all_tasks().size()); }

TEST(GatherChain, NeedsNoTasksIfNothingWaits) {
  const Pool pool({.workers = 1});
  EXPECT_EQ(pool.run(chain(kDepth, count_tasks())) - kDepth, pool.run(count_tasks()));
}

/// Counts the levels that saw a wrong value, before or after the levels below had set theirs.
Coro<int> chain_of_contexts(const ContextVar<int>& variable, int depth, int inherited) {
  int wrong = variable.get() != inherited ? 1 : 0;
  if (depth == 0) co_return wrong;
  const int own = depth % 700 == 0 ? depth : inherited;
  if (own != inherited) variable.set(own);
  const auto [below, beside] = co_await gather(chain_of_contexts(variable, depth - 1, own),
                                               chain_of_contexts(variable, 0, own));
  wrong += variable.get() != own ? 1 : 0;
  if (depth % 900 == 0) variable.set(-1);
  co_return wrong + below + beside;
}

TEST_P(GatherChains, KeepEachLevelsContextApart) {
  const ContextVar<int> variable(0);
  EXPECT_EQ(run(chain_of_contexts(variable, kDepth, 0)), 0);
}

Coro<int> compute_for_ever(std::atomic<bool>& started) {
  started = true;
  parallel_for(0L, LONG_MAX, [](long) { static_cast<void>(current_executor()); });
  co_return 0;
}

TEST(GatherChain, PassesACancelToALeafThatNeverWaits) {
  for (const unsigned workers : {1U, 4U}) {
    const Pool pool({.workers = workers});
    std::atomic<bool> started{false};
    const Task<int> root = pool.create_task(chain(kDepth, compute_for_ever(started)));
    spin_until(started);
    EXPECT_TRUE(root.cancel());
    EXPECT_THROW(root.get(), CancelledError);
  }
}

/// Cancels the root from the bottom of a chain, and counts the levels that go on after that.
struct Ascent {
  Coro<int> run() {
    root = current_task();
    co_return co_await level(kDepth);
  }

  Coro<int> level(int depth) {
    if (depth == 0) co_return root.cancel() ? 0 : -1;
    std::vector<Coro<int>> children;
    for (int i = 0; i < width; ++i) children.push_back(i == place ? level(depth - 1) : at_once(1));
    co_await propagate(gather(std::move(children)));
    std::this_thread::sleep_for(20us);
    co_return ++levels;
  }

  int width;
  int place;
  AnyTask root{};
  int levels = 0;
};

TEST(GatherChain, NoticesACancelOnItsWayBackUp) {
  for (Ascent ascent : {Ascent{2, 0}, Ascent{2, 1}, Ascent{18, 17}}) {
    EXPECT_THROW(Pool({.workers = 1}).run(ascent.run()), CancelledError);
    EXPECT_LT(ascent.levels, kDepth / 2) << ascent.width;
  }
}

/// A gather whose first child holds its worker until a thief has begun the last.
class SharedGather : public OnEachExecutor {
 protected:
  static constexpr int kWidth = 100;

  std::vector<Coro<int>> children(Coro<int> first, Coro<int> middle, Coro<int> last) {
    std::vector<Coro<int>> all;
    all.push_back(hold_worker(std::move(first)));
    while (all.size() < kWidth - 2) all.push_back(after_turns(1, 0));
    all.push_back(std::move(middle));
    all.push_back(release_worker(std::move(last)));
    return all;
  }

 private:
  Coro<int> hold_worker(Coro<int> then) {
    spin_until(last_began_);
    co_return co_await propagate(std::move(then));
  }

  Coro<int> release_worker(Coro<int> then) {
    last_began_ = true;
    co_return co_await propagate(std::move(then));
  }

  std::atomic<bool> last_began_{false};
};
INSTANTIATE_TEST_SUITE_P(On, SharedGather, testing::Values(Kind::kPoolOf4), name_of);

Coro<int> announce_cancel(const Promise<>& started, const Promise<>& cancelled) {
  started.set_result();
  Outcome<int> outcome = co_await settle(forever());
  cancelled.set_result();
  co_return co_await propagate(std::move(outcome));
}

Coro<int> outlast(Future<> signal) {
  static_cast<void>(co_await settle(forever()));
  co_await signal;
  co_return 0;
}

TEST_P(SharedGather, CancelsTheRestAtOnceWhenAStolenChildFails) {
  run([this]() -> Coro<> {
    const Promise<> started;
    const Promise<> cancelled;
    auto all = children(announce_cancel(started, cancelled), outlast(cancelled.get_future()),
                        fail_after(started.get_future(), "boom"));
    EXPECT_ENDS("boom", gather(std::move(all)));
  });
}

TEST_P(SharedGather, GivesAStolenChildsErrorAsAnOutcome) {
  run([this]() -> Coro<> {
    auto all = children(at_once(1), at_once(2), failing("boom"));
    const auto outcomes = co_await gather(return_exceptions, std::move(all));
    EXPECT_EQ(std::ranges::count_if(outcomes, &Outcome<int>::ok), kWidth - 1);
    EXPECT_EQ(ending(outcomes.back()), "boom");
  });
}

TEST_P(SharedGather, IsOneGatherInADump) {
  run([this]() -> Coro<> {
    Lingerer last;
    const auto await_all = [&]() -> Coro<> {
      co_await gather(children(at_once(0), at_once(0), last.run()));
    };
    const Task<> parent = create_task(await_all());
    co_await last.started();
    std::string dump;
    while (dump.find("waiting for a gather") == std::string::npos) {
      co_await yield_now();
      dump = dump_tasks().text();
    }
    EXPECT_EQ(dump.find("a gather", dump.find("a gather") + 1), std::string::npos) << dump;
    parent.cancel();
    EXPECT_ENDS("cancelled", parent);
  });
}

TEST_P(SharedGather, CancelsStolenChildrenOnceAndReportsTheErrorsThatItCannotGive) {
  run([this]() -> Coro<> {
    Lingerer first;
    Lingerer last;
    const auto await_all = [&]() -> Coro<> {
      auto all = children(first.run(), at_once(0), last.run("boom"));
      static_cast<void>(co_await gather(return_exceptions, std::move(all)));
    };
    const Task<> parent = create_task(await_all());
    co_await first.started();
    co_await last.started();
    parent.cancel();
    EXPECT_ENDS("cancelled", parent);
    EXPECT_EQ(std::tuple(first.cancels, last.cancels), std::tuple(1, 1));
  });
  EXPECT_EQ(finish().size(), 1U);
}

}  // namespace
}  // namespace weft::test
