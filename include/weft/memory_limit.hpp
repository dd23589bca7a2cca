#pragma once

#include <cstdint>
#include <optional>

namespace weft {

struct MemoryLimit {
  std::uint64_t bytes = 0;
  /// What can still be taken. Cached files count as free.
  std::uint64_t free = 0;
};

/// The tightest that this process's cgroup and those above it allow, if any has a limit.
[[nodiscard]] std::optional<MemoryLimit> memory_limit();

}  // namespace weft
