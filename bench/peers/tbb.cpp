#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <array>
#include <numeric>

#include "harness/probes.hpp"
#include "kernels.hpp"

namespace bench::on_tbb {
namespace {

constexpr auto kThreadLimit = tbb::global_control::max_allowed_parallelism;

// The calling thread is one of the workers.
template <class Body>
auto in_arena(Body body) {
  return [body](Request request) {
    const tbb::global_control limit(kThreadLimit, request.workers);
    return tbb::task_arena(request.workers).execute([&] { return body(request); });
  };
}

template <class Round>
auto rounds_of(Round round) {
  return in_arena([round](Request request) {
    return time_rounds(request, [&] { return round(request.size); });
  });
}

// The calling thread stays outside, so that the workers sleep between its calls.
template <class Probe>
Sample from_outside(int workers, Probe probe) {
  const tbb::global_control limit(kThreadLimit, workers + 1);
  tbb::task_arena arena(workers, 0);
  return probe([&](std::function<void()> function) { arena.enqueue(std::move(function)); });
}

long fib(long n) {
  if (n < 2) return n;
  long a = 0;
  long b = 0;
  tbb::parallel_invoke([&] { a = fib(n - 1); }, [&] { b = fib(n - 2); });
  return a + b;
}

// Sums child(0) to child(count - 1), each as a task. The last runs in place, as oneTBB advises.
template <class Results, class Child>
long sum_children(Results results, int count, Child child) {
  tbb::task_group group;
  for (int i = 0; i < count - 1; ++i) group.run([&, i] { results[i] = child(i); });
  group.run_and_wait([&] { results[count - 1] = child(count - 1); });
  return std::reduce(results.begin(), results.begin() + count);
}

long skynet(long first, long leaves) {
  if (leaves == 1) return first;
  const long each = leaves / kSkynetWidth;
  return sum_children(std::array<long, kSkynetWidth>(), kSkynetWidth,
                      [&](int i) { return skynet(first + i * each, each); });
}

long spawn_join(long tasks) {
  return sum_children(std::vector<long>(tasks), static_cast<int>(tasks), [](int i) { return i; });
}

long queens(Board board) {
  std::array<unsigned, 16> choices;
  int count = 0;
  for (unsigned free = board.free_squares(); free != 0; free &= free - 1) choices[count++] = free;
  if (count == 0) return board.solved();
  return sum_children(std::array<long, 16>(), count,
                      [&](int i) { return queens(board.with_first_of(choices[i])); });
}

long search(TreeNode node) {
  if (node.children == 0) return 1;
  return 1 + sum_children(std::vector<long>(node.children), node.children,
                          [&](int i) { return search(node.child(i)); });
}

constexpr auto kInvoke = [](const auto&... parts) { tbb::parallel_invoke(parts...); };

Sample matrix_product(Request request) {
  return time_products(request, [](const Product& product) { multiply(product, kInvoke); });
}

Sample sort(Request request) {
  return time_sorts(request, [](Keys keys, Keys scratch) { merge_sort(keys, scratch, kInvoke); });
}

using Range = tbb::blocked_range<long>;

Sample update_cells(Request request) {
  return time_updates(request, [](Cell* cells, long count) {
    tbb::parallel_for(Range(0, count), [cells](const Range& range) {
      for (long i = range.begin(); i != range.end(); ++i) update(cells, i);
    });
  });
}

std::uint64_t sum_terms(long count) {
  const auto add_range = [](const Range& range, std::uint64_t sum) {
    for (long i = range.begin(); i != range.end(); ++i) sum += reduce_term(i);
    return sum;
  };
  return tbb::parallel_reduce(Range(0, count), std::uint64_t{0}, add_range, std::plus());
}

Sample wake(Request request) {
  return from_outside(request.workers,
                      [&](const Submit& submit) { return time_wake_ups(request, submit); });
}

const Registration kAll(
    "tbb",
    {
        {"fib", rounds_of(fib)},
        {"fib_fork_join", rounds_of(fib)},
        {"skynet", rounds_of([](long leaves) { return skynet(0, leaves); })},
        {"spawn_join", rounds_of(spawn_join)},
        {"nqueens", rounds_of([](long size) { return queens(Board(size)); })},
        {"tree_search", rounds_of([](long size) { return search(TreeNode::root(size)); })},
        {"matrix_product", in_arena(matrix_product)},
        {"merge_sort", in_arena(sort)},
        {"parallel_for", in_arena(update_cells)},
        {"parallel_reduce", rounds_of(sum_terms)},
        {"wake", wake},
        {"idle", [](Request request) { return from_outside(request.workers, watch_idling); }},
    });

}  // namespace
}  // namespace bench::on_tbb
