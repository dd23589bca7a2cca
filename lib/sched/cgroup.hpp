#pragma once

#include <filesystem>
#include <optional>

namespace weft::detail {

/// The tightest processor quota on this process's cgroup or any of its parents, rounded up.
/// `root` is where `proc` and the cgroup file systems are mounted.
[[nodiscard]] std::optional<unsigned> cgroup_quota(const std::filesystem::path& root);

}  // namespace weft::detail
