// The library takes its tasks' memory from oneTBB's allocator, which pays when many workers make
// millions. The command has a few at a time, and loading and starting that allocator is a fifth of
// the time of a one-job run. So its calls are answered here, by the C library.

#include <oneapi/tbb/scalable_allocator.h>

#include <cstdlib>

// NOLINTBEGIN(*-no-malloc,readability-inconsistent-declaration-parameter-name)
void* scalable_aligned_malloc(std::size_t size, std::size_t alignment) {
  void* block = nullptr;
  return ::posix_memalign(&block, alignment, size) == 0 ? block : nullptr;
}

void scalable_aligned_free(void* block) { std::free(block); }

rml::MemPoolError rml::pool_create_v1(intptr_t /*id*/, const MemPoolPolicy* /*policy*/,
                                      MemoryPool** pool) {
  static char token = 0;
  *pool = reinterpret_cast<MemoryPool*>(&token);
  return POOL_OK;
}

void* rml::pool_aligned_malloc(MemoryPool* /*pool*/, std::size_t size, std::size_t alignment) {
  return scalable_aligned_malloc(size, alignment);
}

bool rml::pool_free(MemoryPool* /*pool*/, void* block) {
  scalable_aligned_free(block);
  return true;
}
// NOLINTEND(*-no-malloc,readability-inconsistent-declaration-parameter-name)
