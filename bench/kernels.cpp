#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace bench {

TreeNode TreeNode::child(int index) const {
  // Hashing stands for the work of visiting a node.
  std::uint64_t hash = seed + index + 1;
  for (int i = 0; i < 16; ++i) hash = (hash ^ (hash >> 31)) * 0x9e3779b97f4a7c15 + 1;
  // Eight children 12.48% of the time: 0.9984 of a child on average.
  return {hash, (hash >> 32) % 10'000 < 1248 ? 8 : 0};
}

std::uint64_t count_right(std::span<const Cell> cells, long rounds) {
  std::uint64_t right = 0;
  for (long i = 0; i < std::ssize(cells); ++i) {
    right += cells[i] == advanced({}, rounds * (2 * i + 1));
  }
  return right;
}

void multiply_block(const Product& product) {
  const auto [a, b, c, size, stride] = product;
  for (long i = 0; i < kSerialBlock; ++i) {
    std::array<float, kSerialBlock> row{};  // apart from `c`, so that it stays in registers
    for (long k = 0; k < kSerialBlock; ++k) {
      for (long j = 0; j < kSerialBlock; ++j) row[j] += a[i * stride + k] * b[k * stride + j];
    }
    for (long j = 0; j < kSerialBlock; ++j) c[i * stride + j] += row[j];
  }
}

Sample time_products(Request request, const std::function<void(const Product&)>& multiply) {
  // With a[i][k] = p(i) p(k) and b[k][j] = p(j), c[i][j] is p(i) p(j) times the sum of p. The
  // numbers are small enough for a float to hold each exactly.
  const long n = request.size;
  const auto p = [](long i) { return static_cast<float>(i % 7 + 1); };
  std::vector<float> a(n * n);
  std::vector<float> b(n * n);
  float sum = 0;
  for (long i = 0; i < n; ++i) sum += p(i);
  for (long i = 0; i < n * n; ++i) {
    a[i] = p(i / n) * p(i % n);
    b[i] = p(i % n);
  }

  Sample total{};
  for (long round = 0; round < request.rounds; ++round) {
    std::vector<float> c(n * n);
    const Stopwatch watch;
    multiply({a.data(), b.data(), c.data(), n, n});
    total.cost += watch.nanoseconds();
    for (long i = 0; i < n * n; ++i) total.checksum += c[i] == a[i] * sum;
  }
  return total;
}

void sort_serially(Keys keys) { std::ranges::sort(keys); }

void merge_halves(Keys keys, Keys scratch) {
  const std::size_t half = keys.size() / 2;
  std::ranges::merge(keys.first(half), keys.subspan(half), scratch.begin());
  std::ranges::copy(scratch, keys.begin());
}

Sample time_sorts(Request request, const std::function<void(Keys, Keys)>& sort) {
  std::vector<std::uint32_t> keys(request.size);
  std::vector<std::uint32_t> scratch(request.size);
  std::iota(keys.begin(), keys.end(), 0);
  std::mt19937 random(1);

  Sample total{};
  for (long round = 0; round < request.rounds; ++round) {
    std::ranges::shuffle(keys, random);
    const Stopwatch watch;
    sort(keys, scratch);
    total.cost += watch.nanoseconds();
    for (long i = 0; i < request.size; ++i) total.checksum += keys[i] == i;
  }
  return total;
}

}  // namespace bench
