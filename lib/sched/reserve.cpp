#include "sched/reserve.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <utility>
#include <weft/detail/sched/memory.hpp>
#include <weft/detail/sched/spin_lock.hpp>

namespace weft::detail {
namespace {

struct Reserve {
  alignas(kCacheLine) std::array<std::byte, std::size_t{16} << 20> bytes;
  SpinLock lock;  // For what follows.
  std::size_t used;
  /// Blocks that have come back, by the power of two that is their size.
  std::array<BlockCache::Block*, std::numeric_limits<std::size_t>::digits> returned;
};

Reserve reserve;

unsigned power_for(std::size_t size) noexcept {
  return static_cast<unsigned>(std::bit_width(std::max(size, kCacheLine) - 1));
}

}  // namespace

void* take_from_reserve(std::size_t size) noexcept {
  const unsigned power = power_for(size);
  const std::lock_guard guard(reserve.lock);
  if (BlockCache::Block*& block = reserve.returned[power]) return std::exchange(block, block->next);
  const std::size_t start = std::exchange(reserve.used, reserve.used + (std::size_t{1} << power));
  if (reserve.used > reserve.bytes.size()) {
    std::fputs("weft: out of memory, and the reserve for waking tasks is spent\n", stderr);
    std::abort();
  }
  return &reserve.bytes[start];
}

bool is_from_reserve(const void* block) noexcept {
  const auto start = reinterpret_cast<std::uintptr_t>(reserve.bytes.data());
  return reinterpret_cast<std::uintptr_t>(block) - start < reserve.bytes.size();
}

void return_to_reserve(void* block, std::size_t size) noexcept {
  const std::lock_guard guard(reserve.lock);
  BlockCache::Block*& newest = reserve.returned[power_for(size)];
  newest = ::new (block) BlockCache::Block{newest};
}

}  // namespace weft::detail
