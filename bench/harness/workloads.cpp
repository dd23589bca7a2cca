#include "harness/workloads.hpp"

#include <utility>

#include "kernels.hpp"

namespace bench {
namespace {

Round fib_round(long n) {
  long current = 0;
  long next = 1;
  for (long i = 0; i < n; ++i) current = std::exchange(next, current + next);
  return {2 * next - 1, static_cast<std::uint64_t>(current)};
}

// One operation for each of 0, 1, ... size - 1, and their sum as the result.
Round summed(long size) { return {size, static_cast<std::uint64_t>(size * (size - 1) / 2)}; }

Round skynet_round(long leaves) {
  return {(kSkynetWidth * leaves - 1) / (kSkynetWidth - 1), summed(leaves).checksum};
}

Round queue_round(long size) { return {size, kProducers * summed(size / kProducers).checksum}; }

// For a figure that is not divided among operations.
Round whole(long size) { return {1, static_cast<std::uint64_t>(size)}; }

// One operation for each placement of a queen.
Round queens_below(Board board) {
  Round total{1, board.solved()};
  for (unsigned free = board.free_squares(); free != 0; free &= free - 1) {
    const Round child = queens_below(board.with_first_of(free));
    total = {total.operations + child.operations, total.checksum + child.checksum};
  }
  return total;
}

long count_nodes(TreeNode node) {
  long count = 1;
  for (int i = 0; i < node.children; ++i) count += count_nodes(node.child(i));
  return count;
}

Round reduce_round(long size) {
  std::uint64_t sum = 0;
  for (long i = 0; i < size; ++i) sum += reduce_term(i);
  return {size, sum};
}

constexpr double kNeverHurts = 1.25;
constexpr double kNearlyHalves = 0.56;
constexpr int kFewRepetitions = 3;  // for what takes seconds

Workload tree(std::string name, long size, Round (*round)(long), Target target) {
  return {.name = std::move(name),
          .size = size,
          .round = round,
          .target = std::move(target),
          .scaling = kNearlyHalves,
          .repetitions = kFewRepetitions};
}

Workload fine(std::string name, long size, Round (*round)(long), Target target) {
  return {.name = std::move(name),
          .size = size,
          .round = round,
          .target = std::move(target),
          .scaling = kNeverHurts};
}

Workload real(const std::string& name, long size, Round (*round)(long),
              const std::string& suffix = "") {
  return {.name = name + suffix,
          .size = size,
          .round = round,
          .target = Target{"tbb", 1},
          .scaling = kNeverHurts,
          .repetitions = 9,  // Most of these are close.
          .implementation = name};
}

Workload memory(std::string name, long tasks) {
  return {.name = std::move(name),
          .size = tasks,
          .ceiling = 350,
          .unit = Unit::kBytes,
          .repetitions = 1,
          .one_round = true,
          .own_process = true,
          .any_worker_count = true};
}

}  // namespace

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all = {
      tree("fib", 35, fib_round, {"tbb", 4, 6.4}),
      tree("skynet", 100'000'000, skynet_round, {"tbb", 3, 5.2}),
      tree("fib_fork_join", 35, fib_round, {"tbb", 10, 16}),

      fine("spawn_join", 1000, summed, {"tokio", 2, 4}),
      fine("yield", 100, counted, {"tokio", 2.5, 4.5}),
      fine("ping_pong", 2, counted, {"tokio", 1.3, 2}),
      fine("call_soon", 100, counted, {"asio", 2, 3}),
      fine("timeout", 100, counted, {"tokio", 1.5, 2.5}),
      fine("cancel", 1000, counted, {"tokio", 2, 3}),
      fine("cancel_throw", 1000, counted, {"asyncio", 3, 4}),
      fine("queue", 40'000, queue_round, {"tokio", 1.5, 3}),
      fine("socket_ping_pong", 1, counted, {"asio", 1}),

      real("nqueens", 14, [](long n) { return queens_below(Board(n)); }),
      real("matrix_product", 1024, [](long n) { return Round{1, 1UL * n * n}; }),
      real("merge_sort", 2'000'000, counted),
      real("tree_search", 2000, [](long n) { return counted(count_nodes(TreeNode::root(n))); }),
      real("parallel_for", 1000, counted, "_1k"),
      real("parallel_for", 1'000'000, counted, "_1m"),
      real("parallel_for", 1'000'000'000, counted, "_1g"),
      real("parallel_reduce", 1000, reduce_round, "_1k"),
      real("parallel_reduce", 1'000'000, reduce_round, "_1m"),
      real("parallel_reduce", 1'000'000'000, reduce_round, "_1g"),

      {.name = "wake_median",
       .size = 100,
       .round = whole,
       .target = Target{"", 1},
       .repetitions = 35,  // The machine's own delay in waking a processor drifts.
       .one_round = true,
       .own_process = true,  // As Tokio must be.
       .tail_name = "wake_p99",
       .implementation = "wake"},
      {.name = "idle",
       .size = 1,
       .ceiling = 0.1,
       .unit = Unit::kPercentOfCore,
       .repetitions = 1,
       .one_round = true,
       .own_process = true,
       .any_worker_count = true},
      memory("memory", 200'000),
      memory("memory_10m", 10'000'000),
      {.name = "compile",
       .size = 1,
       .ceiling = 3e9,
       .repetitions = kFewRepetitions,
       .one_round = true,
       .any_worker_count = true},
  };
  return all;
}

}  // namespace bench
