#include <algorithm>
#include <bit>
#include <weft/parallel.hpp>

namespace weft::detail {
namespace {

using namespace std::chrono_literals;

/// Long enough to hide a fork and two clock readings; short enough to share out evenly.
constexpr auto kShortestPiece = 16us;
constexpr auto kLongestPiece = 64us;

/// Added to each timing, which bounds how fast the grain grows.
constexpr auto kLeastElapsed = 200ns;

/// However cheap the items so far, later ones may not be.
std::uint64_t fewest_pieces() noexcept {
  constexpr std::uint64_t kPerThief = 8;
  return kPerThief * std::max(1U, thread_state.scheduler->workers() - 1);
}

}  // namespace

Grain::Grain(std::uint64_t items) noexcept : largest_(std::bit_ceil(items / fewest_pieces())) {}

void Grain::learn(std::uint64_t items, TimePoint start) noexcept {
  const auto elapsed = TimePoint::clock::now() - start;
  std::uint64_t better = get();
  if (elapsed < kShortestPiece) {
    const auto growth = static_cast<std::uint64_t>(2 * kShortestPiece / (elapsed + kLeastElapsed));
    better = std::max(better, std::min(growth * items, largest_));
  }
  if (elapsed > kLongestPiece) better = std::max<std::uint64_t>(1, items / 4);
  if (better != get()) grain_.store(better, kRelaxed);
}

void Grain::note_failure(std::uint64_t position) noexcept {
  std::uint64_t known = first_failure_.load(kRelaxed);
  while (position < known && !first_failure_.compare_exchange_weak(known, position, kRelaxed)) {
  }
}

}  // namespace weft::detail
