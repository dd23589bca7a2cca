#pragma once

// The computations of the "real work" set. weft and oneTBB run this same code, and differ only in
// how its parts are started.

#include <cstdint>
#include <span>
#include <vector>

#include "harness/sample.hpp"

namespace bench {

/// A chess board with a queen on each of its first rows, as masks of the next row's squares.
class Board {
 public:
  explicit Board(long size) : all_((1U << size) - 1) {}

  bool solved() const { return columns_ == all_; }
  unsigned free_squares() const { return all_ & ~(columns_ | left_ | right_); }

  Board with_first_of(unsigned squares) const {
    const unsigned queen = squares & -squares;
    Board next = *this;
    next.columns_ |= queen;
    next.left_ = (left_ | queen) << 1;
    next.right_ = (right_ | queen) >> 1;
    return next;
  }

 private:
  unsigned all_;
  unsigned columns_ = 0;
  unsigned left_ = 0;
  unsigned right_ = 0;
};

/// A node of a random tree that barely dies out, so that no subtree's size can be foreseen.
struct TreeNode {
  std::uint64_t seed;
  int children;

  static TreeNode root(long children) { return {1, static_cast<int>(children)}; }
  TreeNode child(int index) const;
};

inline std::uint64_t reduce_term(std::uint64_t i) { return (i * i) ^ (i >> 7); }

/// A byte that, unlike `char`, aliases nothing else, so that a loop over them can be vectorised.
enum class Cell : std::uint8_t {};

inline Cell advanced(Cell cell, long amount) {
  return static_cast<Cell>(static_cast<long>(cell) + amount);
}

inline void update(Cell* cells, long i) { cells[i] = advanced(cells[i], 2 * i + 1); }

/// How many cells were updated exactly `rounds` times, as far as a byte can tell.
std::uint64_t count_right(std::span<const Cell> cells, long rounds);

/// `update_all(cells, count)` calls update() for each index.
template <class UpdateAll>
Sample time_updates(Request request, UpdateAll update_all) {
  std::vector<Cell> cells(request.size);
  const Stopwatch watch;
  for (long i = 0; i < request.rounds; ++i) update_all(cells.data(), request.size);
  return {watch.nanoseconds(), request.rounds * count_right(cells, request.rounds)};
}

/// Square blocks, at the same size, of the three matrices of `c += a * b`.
struct Product {
  const float* a;
  const float* b;
  float* c;
  long size;
  long stride;

  /// The `step`th of the two products that add up to one quarter of `c`.
  Product part(int row, int column, int step) const {
    const long half = size / 2;
    const auto corner = [&](int down, int across) { return half * (down * stride + across); };
    return {a + corner(row, step), b + corner(step, column), c + corner(row, column), half, stride};
  }
};

inline constexpr long kSerialBlock = 32;
void multiply_block(const Product& product);

template <class ForkJoin>
void multiply(const Product& product, ForkJoin fork_join) {
  if (product.size == kSerialBlock) return multiply_block(product);
  for (const int step : {0, 1}) {
    const auto quarter = [&](int row, int column) {
      return [&, row, column] { multiply(product.part(row, column, step), fork_join); };
    };
    fork_join(quarter(0, 0), quarter(0, 1), quarter(1, 0), quarter(1, 1));
  }
}

/// The checksum counts the right entries. The size is a power of two.
Sample time_products(Request request, const std::function<void(const Product&)>& multiply);

using Keys = std::span<std::uint32_t>;

inline constexpr std::size_t kSerialKeys = 2048;
void sort_serially(Keys keys);
void merge_halves(Keys keys, Keys scratch);

template <class ForkJoin>
void merge_sort(Keys keys, Keys scratch, ForkJoin fork_join) {
  if (keys.size() <= kSerialKeys) return sort_serially(keys);
  const std::size_t half = keys.size() / 2;
  fork_join([&] { merge_sort(keys.first(half), scratch.first(half), fork_join); },
            [&] { merge_sort(keys.subspan(half), scratch.subspan(half), fork_join); });
  merge_halves(keys, scratch);
}

/// The checksum counts the keys that end in their right place.
Sample time_sorts(Request request, const std::function<void(Keys keys, Keys scratch)>& sort);

}  // namespace bench
