#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

/// Declares per-thread state that hot paths reach in one instruction, also from a shared library.
#define WEFT_THREAD_LOCAL \
  [[gnu::tls_model("initial-exec"), gnu::visibility("default")]] inline constinit thread_local

namespace weft::detail {

inline constexpr std::size_t kCacheLine = 64;

/// A thread's bounded free lists, one per size class, in front of a depot that all threads share.
/// A block may be freed on any thread. The lists have no room before `enable_block_cache()`.
struct BlockCache {
  static constexpr std::size_t kGrain = 32;
  static constexpr std::size_t kClasses = 32;
  static constexpr std::size_t kLargest = kGrain * kClasses;

  struct Block {
    Block* next;
  };
  struct Annex;

  std::array<Block*, kClasses> free;
  std::array<std::uint32_t, kClasses> room;
  Annex* annex;
};

WEFT_THREAD_LOCAL BlockCache block_cache{};

/// Lets this thread keep freed blocks until it exits. Does nothing under a sanitizer, where
/// reuse would hide errors.
void enable_block_cache() noexcept;

/// For a thread that gives its blocks away, when it has a moment to spare: makes sure that its next
/// block of each size that it uses is at hand, and on a page that is mapped.
void restock_block_cache() noexcept;

/// For a thread that leaves its executor: empties the depot, if the thread has put anything there.
void stop_tending_depot() noexcept;

/// Null if memory has run out.
[[nodiscard]] void* allocate_slowly(std::size_t size) noexcept;
void deallocate_slowly(void* block, std::size_t size) noexcept;
[[noreturn, gnu::cold]] void throw_bad_alloc();

#if defined(__clang__) && defined(__x86_64__)
/// Saves the caller's registers itself, so that the entry of a coroutine saves none. It is local to
/// each file, since g++ knows no such convention. It must not throw: unwinding restores only the
/// registers of the usual convention.
[[clang::preserve_most, gnu::noinline, maybe_unused]] static void* allocate_on_miss(
    std::size_t size) noexcept {
  return allocate_slowly(size);
}
#else
inline void* allocate_on_miss(std::size_t size) noexcept { return allocate_slowly(size); }
#endif

/// The block is aligned to `kGrain`, and to a cache line if `size` is a multiple of one.
[[nodiscard]] inline void* allocate(std::size_t size) {
  const std::size_t size_class = (size - 1) / BlockCache::kGrain;
  if (size_class < BlockCache::kClasses) {
    if (BlockCache::Block* block = block_cache.free[size_class]) [[likely]] {
      block_cache.free[size_class] = block->next;
      ++block_cache.room[size_class];
      return block;
    }
  }
  if (void* const block = allocate_on_miss(size)) [[likely]] {
    return block;
  }
  throw_bad_alloc();
}

/// For bookkeeping that cannot report a failure, such as that of a wake-up: when memory has run
/// out it draws on a reserve, which lasts while the program reacts to `std::bad_alloc` elsewhere.
[[nodiscard]] void* allocate_essential(std::size_t size) noexcept;

inline void deallocate(void* block, std::size_t size) noexcept {
  const std::size_t size_class = (size - 1) / BlockCache::kGrain;
  if (size_class < BlockCache::kClasses) {
    std::uint32_t& room = block_cache.room[size_class];
    if (!__builtin_sub_overflow(room, 1U, &room)) [[likely]] {
      block_cache.free[size_class] = ::new (block) BlockCache::Block{block_cache.free[size_class]};
      return;
    }
    room = 0;
  }
  deallocate_slowly(block, size);
}

struct Essential {};

/// A base that makes `new T` use `allocate`, and `new (Essential{}) T`, for a constructor that
/// cannot throw, use `allocate_essential`.
struct Cached {
  static void* operator new(std::size_t size) { return allocate(size); }
  [[gnu::returns_nonnull]] static void* operator new(std::size_t size, Essential) noexcept {
    return allocate_essential(size);
  }
  static void operator delete(void* block, std::size_t size) noexcept { deallocate(block, size); }

  static void* operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void* block, std::align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
  }
};

/// A standard allocator over `allocate`.
template <class T>
struct CachedAllocator {
  using value_type = T;

  CachedAllocator() = default;
  template <class U>
  CachedAllocator(CachedAllocator<U> /*other*/) noexcept {}

  [[nodiscard]] T* allocate(std::size_t count) {
    return static_cast<T*>(detail::allocate(bytes(count)));
  }
  void deallocate(T* items, std::size_t count) noexcept { detail::deallocate(items, bytes(count)); }
  friend bool operator==(CachedAllocator, CachedAllocator) = default;

 private:
  static constexpr std::size_t bytes(std::size_t count) noexcept {
    static_assert(alignof(T) <= kCacheLine);
    return count * sizeof(T);
  }
};

}  // namespace weft::detail
