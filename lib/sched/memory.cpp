#include <oneapi/tbb/scalable_allocator.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <weft/detail/sched/memory.hpp>

// Defined when the program runs under a sanitizer, whether or not the library was built with one.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_init();
extern "C" [[gnu::weak]] void __tsan_init();
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace weft::detail {
namespace {

constexpr std::size_t kCachedBytesPerClass = std::size_t{256} << 10;

bool sanitized() noexcept { return &__asan_init != nullptr || &__tsan_init != nullptr; }

constexpr std::size_t round_up(std::size_t size, std::size_t step) noexcept {
  return (size + step - 1) / step * step;
}

/// Untouched, and so without cost, until memory runs out. What is taken never comes back.
alignas(kCacheLine) std::array<std::byte, std::size_t{16} << 20> reserve;
std::atomic<std::size_t> reserve_used{0};

void* allocate_from_reserve(std::size_t size) noexcept {
  size = round_up(size, kCacheLine);
  const std::size_t offset = reserve_used.fetch_add(size, std::memory_order_relaxed);
  if (offset + size > reserve.size()) {
    std::fputs("weft: out of memory, and the reserve for waking tasks is spent\n", stderr);
    std::abort();
  }
  return &reserve[offset];
}

/// Gives the cache room for as long as the thread lives.
struct CacheLease {
  CacheLease() noexcept {
    for (std::size_t i = 0; i < BlockCache::kClasses; ++i) {
      const std::size_t block_size = (i + 1) * BlockCache::kGrain;
      block_cache.room[i] = static_cast<std::uint32_t>(kCachedBytesPerClass / block_size);
    }
  }
  ~CacheLease() {
    block_cache.room = {};
    for (BlockCache::Block*& block : block_cache.free) {
      while (block != nullptr) free_uncached(std::exchange(block, block->next));
    }
  }
};

}  // namespace

void enable_block_cache() noexcept {
  if (sanitized()) return;
  thread_local const CacheLease lease;
}

void* allocate_uncached(std::size_t size) noexcept {
  if (sanitized()) return ::operator new(size, std::align_val_t{kCacheLine}, std::nothrow);
  size = round_up(size, BlockCache::kGrain);
  return scalable_aligned_malloc(size, size % kCacheLine == 0 ? kCacheLine : BlockCache::kGrain);
}

void throw_bad_alloc() { throw std::bad_alloc(); }

void* allocate_essential(std::size_t size) noexcept {
  const std::size_t size_class = (size - 1) / BlockCache::kGrain;
  if (size_class < BlockCache::kClasses && block_cache.free[size_class] != nullptr) {
    return allocate(size);
  }
  void* const block = allocate_uncached(size);
  return block != nullptr ? block : allocate_from_reserve(size);
}

void free_uncached(void* block) noexcept {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(reserve.data());
  if (offset < reserve.size()) return;
  if (sanitized()) {
    ::operator delete(block, std::align_val_t{kCacheLine});
  } else {
    scalable_aligned_free(block);
  }
}

}  // namespace weft::detail
