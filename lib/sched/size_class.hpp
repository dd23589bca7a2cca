#pragma once

// The sizes of block that are kept for reuse: those of BlockCache, and then coarser ones, which
// only the slow paths know.

#include <cstddef>
#include <cstdint>
#include <weft/detail/sched/memory.hpp>

namespace weft::detail {

inline constexpr std::size_t kCoarseGrain = 128;
inline constexpr std::size_t kCoarseClasses = 54;
inline constexpr std::size_t kAllClasses = BlockCache::kClasses + kCoarseClasses;

/// A free list is full at this size, and then moves as one batch.
inline constexpr std::size_t kBatchBytes = std::size_t{128} << 10;

/// `kAllClasses` or more if blocks of this size are not kept.
[[nodiscard]] constexpr std::size_t class_of(std::size_t size) noexcept {
  return size <= BlockCache::kLargest
             ? (size - 1) / BlockCache::kGrain
             : BlockCache::kClasses + (size - BlockCache::kLargest - 1) / kCoarseGrain;
}

[[nodiscard]] constexpr std::size_t block_size(std::size_t size_class) noexcept {
  return size_class < BlockCache::kClasses
             ? (size_class + 1) * BlockCache::kGrain
             : BlockCache::kLargest + (size_class - BlockCache::kClasses + 1) * kCoarseGrain;
}

[[nodiscard]] constexpr std::uint32_t blocks_per_batch(std::size_t size_class) noexcept {
  return static_cast<std::uint32_t>(kBatchBytes / block_size(size_class));
}

}  // namespace weft::detail
