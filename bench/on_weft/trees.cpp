#include <array>
#include <numeric>
#include <ranges>

#include "kernels.hpp"
#include "on_weft/on_pool.hpp"

namespace bench::on_weft {
namespace {

weft::Coro<long> fib(long n) {
  if (n < 2) co_return n;
  const auto [a, b] = co_await weft::gather(fib(n - 1), fib(n - 2));
  co_return a + b;
}

template <class Child>
auto children(int count, Child child) {
  return std::views::iota(0, count) | std::views::transform(child);
}

long sum(const std::vector<long>& results) { return std::reduce(results.begin(), results.end()); }

weft::Coro<long> skynet_node(long first, long leaves) {
  if (leaves == 1) co_return first;
  const long each = leaves / kSkynetWidth;
  const auto child = [=](int i) { return skynet_node(first + i * each, each); };
  co_return sum(co_await weft::gather(children(kSkynetWidth, child)));
}

weft::Coro<long> skynet(long leaves) { return skynet_node(0, leaves); }

weft::Coro<long> queens_from(Board board) {
  std::array<unsigned, 16> choices;
  int count = 0;
  for (unsigned free = board.free_squares(); free != 0; free &= free - 1) choices[count++] = free;
  if (count == 0) co_return board.solved();
  const auto child = [&](int i) { return queens_from(board.with_first_of(choices[i])); };
  co_return sum(co_await weft::gather(children(count, child)));
}

weft::Coro<long> queens(long size) { return queens_from(Board(size)); }

weft::Coro<long> search_from(TreeNode node) {
  if (node.children == 0) co_return 1;
  const auto child = [&](int i) { return search_from(node.child(i)); };
  co_return 1 + sum(co_await weft::gather(children(node.children, child)));
}

weft::Coro<long> search(long size) { return search_from(TreeNode::root(size)); }

const Registration kTrees("weft", {{"fib", on_pool(timed<each_round<fib>>)},
                                   {"skynet", on_pool(timed<each_round<skynet>>)},
                                   {"nqueens", on_pool(timed<each_round<queens>>)},
                                   {"tree_search", on_pool(timed<each_round<search>>)}});

}  // namespace
}  // namespace bench::on_weft
