// Gathers, timeouts, groups, generators and parallel algorithms.

#include <numeric>
#include <ranges>
#include <vector>

#include "stress/stress.hpp"

namespace weft::stress {
namespace {

/// Counts the leaves of a tree of gathers. Those whose bit is set in `yielding` suspend.
Coro<int> count_leaves(int depth, unsigned yielding) {
  if (depth == 0) co_return co_await propagate(echo(1, static_cast<int>(yielding % 2)));
  const auto [left, right] = co_await propagate(
      gather(count_leaves(depth - 1, yielding), count_leaves(depth - 1, yielding / 2)));
  co_return left + right;
}

std::vector<Coro<int>> echoes(Dice& dice, int count) {
  std::vector<Coro<int>> all;
  for (int i = 0; i < count; ++i) all.push_back(echo(i, dice.below(3) / 2));
  return all;
}

Coro<> gather_a_tree(Turn& turn) {
  const int depth = turn.dice.one_in(256) ? 8 : 1 + turn.dice.below(2);
  const int leaves = co_await count_leaves(depth, turn.dice.one_in(4) ? turn.dice.below(512) : 0);
  require(leaves == 1 << depth, "a tree of gathers runs each leaf once");
}

Coro<> gather_a_range(Turn& turn) {
  const int count = turn.dice.below(turn.dice.one_in(64) ? 200 : 24);
  const std::vector<int> values = co_await gather(echoes(turn.dice, count));
  require(std::ranges::equal(values, std::views::iota(0, count)), "a gather keeps order");
}

Coro<> gather_futures(Turn& turn) {
  const auto task = turn.any_executor().create_task(echo(1, turn.dice.below(2)));
  const auto [a, b, c] = co_await ensure_future(gather(task, echo(2, turn.dice.below(2)), task));
  require(a == 1 && b == 2 && c == 1, "a gather takes futures and coroutines");
}

Coro<> gather_with_a_failure(Turn& turn) {
  std::atomic<int> running{0};
  const auto outcome =
      co_await settle(gather(linger(running), fail_after(turn.dice.below(3)), linger(running)));
  require(running == 0, "a gather waits for its children");
  require(turn.disturbed || failed_with<Planned>(outcome), "a gather gives the first failure");
}

Coro<> gather_in_other_modes(Turn& turn) {
  const int yields = turn.dice.below(3);
  const auto [bad, good] = co_await gather(return_exceptions, fail_after(yields), echo(3, 1));
  require(turn.disturbed || (!bad.ok() && good.value() == 3), "each child has its own outcome");
  const auto survivor = create_task(echo(4, 3));
  const auto outcome = co_await settle(gather(keep_running, survivor, fail_after(yields)));
  const int value = co_await survivor;
  require(!outcome.ok() && value == 4, "keep_running leaves the others alone");
}

Coro<> shield_a_task(Turn& turn) {
  const auto inner = turn.any_executor().create_task(echo(6, turn.dice.below(4)));
  const Future<int> outer = ensure_future(shield(inner));
  co_await echo(0, turn.dice.below(3));
  outer.cancel();
  const int value = co_await uncancellable(inner);
  require(value == 6, "a shield keeps a cancel out");
}

Coro<> wait_for_some(Turn& turn) {
  std::vector<Task<int>> tasks;
  for (Coro<int>& coro : echoes(turn.dice, 3)) {
    tasks.push_back(turn.any_executor().create_task(std::move(coro)));
  }
  const WaitOptions options{.return_when = static_cast<ReturnWhen>(turn.dice.below(3))};
  const auto [done, pending] = co_await wait(tasks, options);
  require(done.size() + pending.size() == 3 && !done.empty(), "wait sorts every future");
  require(pending.empty() || options.return_when == ReturnWhen::kFirstCompleted, "wait waits");
}

Coro<> take_as_completed(Turn& turn) {
  const auto order = as_completed(echoes(turn.dice, 4));
  int seen = 0;
  for (int i = 0; i < 4; ++i) {
    const auto next = co_await order.next();
    seen |= 1 << next.value().result();
  }
  require(seen == 15, "as_completed gives each future once");
}

Coro<> finish_in_time(Turn& turn) {
  const int value = co_await wait_for(echo(8, turn.dice.below(2)), std::chrono::hours(1));
  require(value == 8, "wait_for gives the value");
}

Coro<> run_out_of_time(Turn& turn) {
  std::atomic<int> running{0};
  const std::chrono::microseconds limit(turn.dice.below(30));
  const auto body = [&](Timeout& deadline) {
    deadline.reschedule(now() + limit);
    return gather(linger(running), count_leaves(3, 5));
  };
  const auto outcome = co_await settle(timeout(std::chrono::hours(1), body));
  require(running == 0, "a timeout waits for its body");
  require(turn.disturbed || failed_with<TimeoutError>(outcome), "a timeout fires");
  const auto close_call = co_await settle(wait_for(echo(9, turn.dice.below(8)), limit));
  if (turn.disturbed) co_return;
  require(close_call.ok() || failed_with<TimeoutError>(close_call), "a close call is one or other");
  require(current_task().cancelling() == 0, "a timeout takes its cancel back");
}

Coro<> run_a_group(Turn& turn) {
  std::atomic<int> running{0};
  std::vector<Task<int>> children;
  const bool fails = turn.dice.one_in(4);
  const auto body = [&](TaskGroup& group) -> Coro<> {
    for (Coro<int>& coro : echoes(turn.dice, 3)) {
      children.push_back(group.create_task(std::move(coro)));
    }
    if (fails) {
      group.create_task(linger(running));
      group.create_task(fail_after(turn.dice.below(3)));
    }
    co_await echo(0, turn.dice.below(3));
  };
  // In a task of its own, because a failing group may leave its parent's cancel counted.
  const auto parent = create_task(task_group(body));
  const Outcome<> outcome = co_await settle(parent);
  require(running == 0 && std::ranges::all_of(children, &AnyFuture::done), "a group waits");
  require(turn.disturbed || (fails ? failed_with<ExceptionGroup>(outcome) : outcome.ok()),
          "a group fails if a child does");
}

Coro<> run_a_race(Turn& turn) {
  std::atomic<int> running{0};
  const int yields = turn.dice.below(3);
  const auto outcome = co_await settle(race(linger(running), fail_after(1), echo(2, yields)));
  require(running == 0, "a race waits for the losers");
  require(turn.disturbed || outcome.value() == 2, "a race gives the first success");
}

Generator<int> count_up_to(int limit) {
  const Token held;
  for (int i = 0; i < limit; ++i) {
    const int value = co_await echo(i, i % 2);
    co_yield value;
  }
}

Coro<> read_a_generator(Turn& turn) {
  Generator<int> numbers = count_up_to(4);
  for (int i = 0, wanted = turn.dice.below(4); i < wanted; ++i) {
    const std::optional<int> number = co_await numbers.next();
    require(number == i, "a generator keeps order");
  }
  if (turn.dice.one_in(32)) co_await numbers.aclose();
}

Coro<> map_a_generator(Turn& turn) {
  const MapOptions options{.ordered = turn.dice.one_in(2)};
  const auto twice = [](int i) { return echo(2 * i, i % 3); };
  Generator<int> results = map(count_up_to(6), 1 + turn.dice.below(4), twice, options);
  int seen = 0;
  for (int i = 0; i < 6; ++i) {
    const std::optional<int> result = co_await results.next();
    require(result && (!options.ordered || result == 2 * i), "map keeps order");
    seen |= 1 << *result / 2;
    if (turn.dice.one_in(16)) co_return;
  }
  const std::optional<int> end = co_await results.next();
  require(!end && seen == 63, "map gives each result once");
}

int count_parts(int depth) {
  if (depth == 0) return 1;
  const auto half = [depth] { return count_parts(depth - 1); };
  const auto [left, right] = fork_join(half, half);
  return left + right;
}

Coro<> fork_and_join(Turn& turn) {
  const int depth = turn.dice.one_in(256) ? 12 : turn.dice.below(4);
  require(count_parts(depth) == 1 << depth, "fork_join runs each part once");
  co_return;
}

Coro<> run_parallel_loops(Turn& turn) {
  const int count = turn.dice.below(turn.dice.one_in(32) ? 20'000 : 64);
  std::vector<int> cells(count);
  parallel_for(cells, [](int& cell) { ++cell; });
  require(parallel_reduce(cells, 0, std::identity(), std::plus()) == count, "each index runs once");
  if (count == 0 || !turn.dice.one_in(8)) co_return;
  try {
    parallel_for(0, count, [count](int i) { i == count / 2 ? throw Planned() : void(); });
    require(false, "parallel_for passes a failure on");
  } catch (const Planned&) {
  }
}

}  // namespace

std::span<const Operation> compose_operations() {
  static constexpr Operation kAll[] = {
      {gather_a_tree, 4 * kCheap},    {gather_a_range, kDear},     {gather_futures, kCheap},
      {gather_with_a_failure, kDear}, {shield_a_task, kCheap / 4}, {gather_in_other_modes, kDear},
      {wait_for_some, kDear},         {take_as_completed, kDear},  {finish_in_time, kCheap},
      {run_out_of_time, kDear},       {run_a_group, kDear},        {run_a_race, kDear},
      {read_a_generator, kCheap},     {map_a_generator, kDear},    {fork_and_join, kCheap},
      {run_parallel_loops, kDear},
  };
  return kAll;
}

}  // namespace weft::stress
