#pragma once

// Memory for what cannot fail, for when there is no other. It costs nothing until it is touched.

#include <cstddef>

namespace weft::detail {

/// Aligned to a cache line. Aborts if the reserve is spent.
[[nodiscard]] void* take_from_reserve(std::size_t size) noexcept;

[[nodiscard]] bool is_from_reserve(const void* block) noexcept;
void return_to_reserve(void* block, std::size_t size) noexcept;

}  // namespace weft::detail
