#include <utility>
#include <weft/detail/sched/memory.hpp>

#include "sched/heap.hpp"
#include "sched/reserve.hpp"

// Defined when the program runs under a sanitizer, whether or not the library was built with one.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_init();
extern "C" [[gnu::weak]] void __tsan_init();
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace weft::detail {
namespace {

constexpr std::size_t kCachedBytesPerClass = std::size_t{256} << 10;

bool sanitized() noexcept { return &__asan_init != nullptr || &__tsan_init != nullptr; }

constexpr std::size_t block_size(std::size_t size_class) noexcept {
  return (size_class + 1) * BlockCache::kGrain;
}

/// Gives the cache room for as long as the thread lives.
struct CacheLease {
  CacheLease() noexcept {
    for (std::size_t i = 0; i < BlockCache::kClasses; ++i) {
      block_cache.room[i] = static_cast<std::uint32_t>(kCachedBytesPerClass / block_size(i));
    }
  }
  ~CacheLease() {
    block_cache.room = {};
    for (std::size_t i = 0; i < BlockCache::kClasses; ++i) {
      BlockCache::Block*& block = block_cache.free[i];
      while (block != nullptr) free_uncached(std::exchange(block, block->next), block_size(i));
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
  size = block_size((size - 1) / BlockCache::kGrain);
  return take_from_heap(size, size % kCacheLine == 0 ? kCacheLine : BlockCache::kGrain);
}

void throw_bad_alloc() { throw std::bad_alloc(); }

void* allocate_essential(std::size_t size) noexcept {
  const std::size_t size_class = (size - 1) / BlockCache::kGrain;
  if (size_class < BlockCache::kClasses && block_cache.free[size_class] != nullptr) {
    return allocate(size);
  }
  void* const block = allocate_uncached(size);
  return block != nullptr ? block : take_from_reserve(size);
}

void free_uncached(void* block, std::size_t size) noexcept {
  if (is_from_reserve(block)) {
    return_to_reserve(block, size);
  } else if (sanitized()) {
    ::operator delete(block, std::align_val_t{kCacheLine});
  } else {
    return_to_heap(block, size);
  }
}

}  // namespace weft::detail
