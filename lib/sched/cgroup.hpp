#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>
#include <weft/memory_limit.hpp>

namespace weft::detail {

struct Cgroup {
  /// Version 1 has a hierarchy per controller; version 2 has one for all.
  enum class Version : std::uint8_t { kOne, kTwo };

  std::filesystem::path directory;
  Version version;
};

/// This process's cgroup and its parents, in each hierarchy that may hold `controller`. `root` is
/// where `proc` and the cgroup file systems are mounted.
[[nodiscard]] std::vector<Cgroup> cgroups_with(const std::string& controller,
                                               const std::filesystem::path& root);

/// In processors, rounded up.
[[nodiscard]] std::optional<unsigned> tightest_quota(const std::vector<Cgroup>& groups);

[[nodiscard]] std::optional<MemoryLimit> tightest_memory_limit(const std::vector<Cgroup>& groups);

}  // namespace weft::detail
