#include "task/scarcity.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace weft::test {
namespace {

constexpr int kUnlimited = -1;
thread_local int allocations_left = kUnlimited;
thread_local int threads_left = kUnlimited;
std::atomic<std::int64_t> blocks{0};

bool grant_allocation() noexcept {
  if (allocations_left == 0) return false;
  if (allocations_left > 0) --allocations_left;
  return true;
}

bool grant_block() noexcept {
  if (!grant_allocation()) return false;
  blocks.fetch_add(1, std::memory_order_relaxed);
  return true;
}

}  // namespace

MemoryShortage::MemoryShortage(int granted) noexcept { allocations_left = granted; }
MemoryShortage::~MemoryShortage() { allocations_left = kUnlimited; }
void refuse_thread_after(int granted) noexcept { threads_left = granted; }
std::int64_t blocks_in_use() noexcept { return blocks; }

// The linker sends calls of each wrapped function to __wrap_NAME, and __real_NAME to the original.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void* __real_scalable_aligned_malloc(std::size_t, std::size_t);
void* __wrap_scalable_aligned_malloc(std::size_t size, std::size_t alignment) {
  return grant_block() ? __real_scalable_aligned_malloc(size, alignment) : nullptr;
}

void __real_scalable_aligned_free(void*);
void __wrap_scalable_aligned_free(void* block) {
  blocks.fetch_sub(1, std::memory_order_relaxed);
  __real_scalable_aligned_free(block);
}

// oneTBB's rml::pool_aligned_malloc and rml::pool_free.
void* __real__ZN3rml19pool_aligned_mallocEPNS_10MemoryPoolEmm(void*, std::size_t, std::size_t);
void* __wrap__ZN3rml19pool_aligned_mallocEPNS_10MemoryPoolEmm(void* pool, std::size_t size,
                                                              std::size_t alignment) {
  if (!grant_block()) return nullptr;
  return __real__ZN3rml19pool_aligned_mallocEPNS_10MemoryPoolEmm(pool, size, alignment);
}

bool __real__ZN3rml9pool_freeEPNS_10MemoryPoolEPv(void*, void*);
bool __wrap__ZN3rml9pool_freeEPNS_10MemoryPoolEPv(void* pool, void* block) {
  blocks.fetch_sub(1, std::memory_order_relaxed);
  return __real__ZN3rml9pool_freeEPNS_10MemoryPoolEPv(pool, block);
}

// Under a sanitizer, weft takes its blocks from the aligned forms of new and delete.
void* __real__ZnwmSt11align_val_tRKSt9nothrow_t(std::size_t, std::align_val_t,
                                                const std::nothrow_t&);
void* __wrap__ZnwmSt11align_val_tRKSt9nothrow_t(std::size_t size, std::align_val_t alignment,
                                                const std::nothrow_t& tag) {
  return grant_block() ? __real__ZnwmSt11align_val_tRKSt9nothrow_t(size, alignment, tag) : nullptr;
}

void __real__ZdlPvSt11align_val_t(void*, std::align_val_t);
void __wrap__ZdlPvSt11align_val_t(void* block, std::align_val_t alignment) {
  blocks.fetch_sub(1, std::memory_order_relaxed);
  __real__ZdlPvSt11align_val_t(block, alignment);
}

// When the constructor of an over-aligned object throws, the form above frees what this one gave.
void* __real__ZnwmSt11align_val_t(std::size_t, std::align_val_t);
void* __wrap__ZnwmSt11align_val_t(std::size_t size, std::align_val_t alignment) {
  return grant_block() ? __real__ZnwmSt11align_val_t(size, alignment) : throw std::bad_alloc();
}

void __wrap__ZdlPvmSt11align_val_t(void* block, std::size_t /*size*/, std::align_val_t alignment) {
  __wrap__ZdlPvSt11align_val_t(block, alignment);
}

// std::thread calls this from a shared library, out of the linker's reach, so it is replaced. A
// sanitizer must still hear of each thread.
[[gnu::weak]] int __interceptor_pthread_create(pthread_t*, const pthread_attr_t*, void* (*)(void*),
                                               void*);
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  if (threads_left != kUnlimited) {
    if (threads_left-- == 0) return EAGAIN;
  }
  auto* original = &__interceptor_pthread_create;
  if (original == nullptr) {
    original = reinterpret_cast<decltype(original)>(dlsym(RTLD_NEXT, "pthread_create"));
  }
  return original(thread, attributes, body, argument);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace weft::test

#ifdef WEFT_REPLACE_NEW
// Out of line, or GCC takes the calls of malloc and free for a mismatch with new and delete.
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* const block = weft::test::grant_allocation() ? std::malloc(size) : nullptr;
  return block != nullptr ? block : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept {
  std::free(block);
}
#endif
