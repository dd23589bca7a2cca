#pragma once

// What lies behind the threads' caches: a pool of oneTBB's scalable allocator, on huge pages once
// it is large.

#include <cstddef>

namespace weft::detail {

/// Null if memory has run out.
[[nodiscard]] void* take_from_heap(std::size_t size, std::size_t alignment) noexcept;

void return_to_heap(void* block, std::size_t size) noexcept;

}  // namespace weft::detail
