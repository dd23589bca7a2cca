#pragma once

// What lies behind the threads' caches: a pool of oneTBB's scalable allocator, on huge pages once
// it is large. Under a sanitizer it is `operator new`.

#include <cstddef>

namespace weft::detail {

/// True if the program runs under a sanitizer, whether or not the library was built with one.
[[nodiscard]] bool is_sanitized() noexcept;

/// Aligned as for `allocate`. Null if memory has run out.
[[nodiscard]] void* take_from_heap(std::size_t size) noexcept;

/// Also takes a block of the reserve.
void return_to_heap(void* block, std::size_t size) noexcept;

}  // namespace weft::detail
