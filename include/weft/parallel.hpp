#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <utility>
#include <weft/detail/compose/wide_vectors.hpp>
#include <weft/fork_join.hpp>

namespace weft {
namespace detail {

/// Finds how many items of a loop are worth running as one piece, by timing the pieces.
class Grain : public Pinned {
 public:
  explicit Grain(std::uint64_t items) noexcept;

  [[nodiscard]] std::uint64_t get() const noexcept { return grain_.load(kRelaxed); }

  /// A worker that has nothing else on offer cuts finer, so that the last pieces end together.
  [[nodiscard]] bool wants_halving(std::uint64_t items) const noexcept {
    const std::uint64_t grain = get();
    return items > grain || (items > 1 && 8 * items > grain && grain < largest_ &&
                             thread_state.worker->parts.empty());
  }

  /// A piece far below the grain says little about it, and the largest grain needs no defence.
  [[nodiscard]] bool wants_timing(std::uint64_t items) const noexcept {
    const std::uint64_t grain = get();
    return grain < largest_ && 4 * items > grain;
  }
  void learn(std::uint64_t items, TimePoint start) noexcept;

  /// Pieces after a failure are skipped. Those before it run, since theirs would be the leftmost.
  void note_failure(std::uint64_t position) noexcept;
  [[nodiscard]] bool skips(std::uint64_t position) const noexcept {
    return position > first_failure_.load(kRelaxed);
  }

 private:
  std::uint64_t largest_;
  Atomic<std::uint64_t> grain_{1};
  Atomic<std::uint64_t> first_failure_{~std::uint64_t{0}};
};

/// Goes on from `result` with the `count` items from `i`.
template <class Index, class T, class Map, class Combine>
T fold(Index i, std::uint64_t count, T result, Map& map, Combine& combine) {
  const auto end = static_cast<Index>(static_cast<std::uint64_t>(i) + count);
  if constexpr (std::floating_point<T> && std::same_as<std::decay_t<decltype(map(Index{i}))>, T>) {
    // A compiler may not regroup these, so each step would wait for the one before.
    const auto next_two = [&]() -> T {
      const T left = map(Index{i++});
      return combine(T{left}, map(Index{i++}));
    };
    for (; count >= 4; count -= 4) {
      const T left = next_two();
      const T four = combine(T{left}, next_two());
      result = combine(T{result}, T{four});
    }
  }
  for (; i != end; ++i) result = combine(std::move(result), map(Index{i}));
  return result;
}

/// Halves [first, last) down to the grain, so that all but the running piece is on offer.
template <class T, class Piece, class Combine>
T reduce_halves(std::uint64_t first, std::uint64_t last, Grain& grain, Piece& piece,
                Combine& combine) {
  if (grain.skips(first)) return piece(first, first);
  if (grain.wants_halving(last - first)) {
    // A power of two near the half, so that pieces are whole vectors and whole cache lines.
    const std::uint64_t middle = first + std::bit_floor((last - first) / 3 * 2 | 1);
    auto [left, right] =
        fork_join([&] { return reduce_halves<T>(first, middle, grain, piece, combine); },
                  [&] { return reduce_halves<T>(middle, last, grain, piece, combine); });
    return combine(std::move(left), std::move(right));
  }
  try {
    if (!grain.wants_timing(last - first)) return piece(first, last);
    const TimePoint start = TimePoint::clock::now();
    T result = piece(first, last);
    grain.learn(last - first, start);
    return result;
  } catch (...) {
    grain.note_failure(first);
    throw;
  }
}

template <class R>
concept Indexable = std::ranges::random_access_range<R> && std::ranges::sized_range<R>;

}  // namespace detail

/// Combines `map(i)` for each `i` in [first, last), in order, starting from `identity`. `combine`
/// must be associative and `identity` neutral, since the grouping varies from run to run. There is
/// no grain size to tune. Nesting, failures and cancellation are those of `fork_join`.
template <std::integral First, std::integral Last, class T, class Map, class Combine>
[[nodiscard]] T parallel_reduce(First first, Last last, T identity, Map&& map, Combine&& combine) {
  using Index = std::common_type_t<First, Last>;
  if (std::cmp_greater_equal(+first, +last)) return identity;
  // Unsigned arithmetic, which is right for any two ends.
  const auto origin = static_cast<std::uint64_t>(first);
  const std::uint64_t count = static_cast<std::uint64_t>(last) - origin;
  auto piece = [&](std::uint64_t from, std::uint64_t to) {
    T result = identity;
    detail::call_with_wide_vectors([&] {
      result = detail::fold(static_cast<Index>(origin + from), to - from, std::move(result), map,
                            combine);
    });
    return result;
  };
  if (detail::thread_state.worker == nullptr) return piece(0, count);
  detail::Grain grain(count);
  return detail::call_in_region(
      [&] { return detail::reduce_halves<T>(0, count, grain, piece, combine); });
}

/// The same, for each element of a range.
template <detail::Indexable R, class T, class Map, class Combine>
[[nodiscard]] T parallel_reduce(R&& range, T identity, Map&& map, Combine&& combine) {
  const auto begin = std::ranges::begin(range);
  return parallel_reduce(
      0, std::ranges::distance(range), std::move(identity),
      [&](auto i) -> decltype(auto) { return map(begin[i]); }, combine);
}

/// Calls `body(i)` for each `i` in [first, last), as `parallel_reduce` calls `map`.
template <std::integral First, std::integral Last, class Body>
void parallel_for(First first, Last last, Body&& body) {
  const auto call = [&body](auto i) {
    body(i);
    return Void();
  };
  static_cast<void>(parallel_reduce(first, last, Void(), call, [](Void, Void) { return Void(); }));
}

/// The same, for each element of a range.
template <detail::Indexable R, class Body>
void parallel_for(R&& range, Body&& body) {
  const auto begin = std::ranges::begin(range);
  parallel_for(0, std::ranges::distance(range), [&](auto i) { body(begin[i]); });
}

}  // namespace weft
