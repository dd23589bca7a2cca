#include "sched/heap.hpp"

#include <oneapi/tbb/scalable_allocator.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <new>

#include "sched/reserve.hpp"
#include "sched/size_class.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_init();
extern "C" [[gnu::weak]] void __tsan_init();
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace weft::detail {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

/// A page fault costs more than the tasks that fit on the page do. But a huge page is resident
/// whole, and oneTBB maps several ahead, so they begin at a size of which that is a tenth.
constexpr std::size_t kMappedBeforeHugePages = std::size_t{64} << 20;

/// oneTBB maps separate regions for larger blocks, and most of those would be resident unused.
constexpr std::size_t kLargestPooled = block_size(kAllClasses - 1);
static_assert(kLargestPooled <= 8000);

constinit std::atomic<std::size_t> bytes_mapped{0};

/// Linux aligns a mapping of whole huge pages from 6.7 on; before, its ends stay on small ones.
void* map_region(std::intptr_t /*pool*/, std::size_t& bytes) {
  const bool huge = bytes_mapped.load(std::memory_order_relaxed) >= kMappedBeforeHugePages;
  if (huge) bytes = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  void* const region =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region == MAP_FAILED) return nullptr;
  if (huge) madvise(region, bytes, MADV_HUGEPAGE);
  bytes_mapped.fetch_add(bytes, std::memory_order_relaxed);
  return region;
}

int unmap_region(std::intptr_t /*pool*/, void* region, std::size_t bytes) {
  bytes_mapped.fetch_sub(bytes, std::memory_order_relaxed);
  return munmap(region, bytes);
}

/// Never destroyed, since blocks are freed during exit.
rml::MemoryPool* heap() noexcept {
  static rml::MemoryPool* const pool = [] {
    const rml::MemPoolPolicy policy(map_region, unmap_region);
    rml::MemoryPool* made = nullptr;
    rml::pool_create_v1(0, &policy, &made);
    return made;
  }();
  return pool;
}

}  // namespace

bool is_sanitized() noexcept { return &__asan_init != nullptr || &__tsan_init != nullptr; }

void* take_from_heap(std::size_t size) noexcept {
  if (is_sanitized()) return ::operator new(size, std::align_val_t{kCacheLine}, std::nothrow);
  if (size > kLargestPooled) return scalable_aligned_malloc(size, kCacheLine);
  rml::MemoryPool* const pool = heap();
  const std::size_t alignment = size % kCacheLine == 0 ? kCacheLine : BlockCache::kGrain;
  return pool != nullptr ? rml::pool_aligned_malloc(pool, size, alignment) : nullptr;
}

void return_to_heap(void* block, std::size_t size) noexcept {
  if (is_from_reserve(block)) return return_to_reserve(block, size);
  if (is_sanitized()) return ::operator delete(block, std::align_val_t{kCacheLine});
  if (size > kLargestPooled) return scalable_aligned_free(block);
  rml::pool_free(heap(), block);
}

}  // namespace weft::detail
