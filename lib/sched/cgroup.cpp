#include "sched/cgroup.hpp"

#include <absl/algorithm/container.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <fstream>

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

bool lists(const std::string& controllers, const std::string& controller) {
  const std::vector<std::string> names = absl::StrSplit(controllers, ',');
  return absl::c_linear_search(names, controller);
}

std::optional<fs::path> own_group(const fs::path& root, Cgroup::Version version,
                                  const std::string& controller) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    if (version == Cgroup::Version::kTwo ? fields[1].empty() : lists(fields[1], controller)) {
      return fields[2];
    }
  }
  return std::nullopt;
}

/// A quota of "max" (version 2) or -1 (version 1) is no limit.
std::optional<unsigned> quota_of(const Cgroup& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (group.version == Cgroup::Version::kTwo) {
    std::ifstream(group.directory / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group.directory / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group.directory / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

/// A limit of "max" (version 2) or of nearly 2^63 (version 1) is none.
std::optional<MemoryLimit> memory_limit_of(const Cgroup& group) {
  const bool two = group.version == Cgroup::Version::kTwo;
  std::uint64_t limit = 0;
  std::ifstream(group.directory / (two ? "memory.max" : "memory.limit_in_bytes")) >> limit;
  if (limit == 0 || limit >= std::uint64_t{1} << 62) return std::nullopt;
  std::uint64_t used = 0;
  std::ifstream(group.directory / (two ? "memory.current" : "memory.usage_in_bytes")) >> used;
  const std::string prefix = two ? "" : "total_";
  std::ifstream statistics(group.directory / "memory.stat");
  std::string name;
  for (std::uint64_t bytes = 0; statistics >> name >> bytes;) {
    if (name == prefix + "active_file" || name == prefix + "inactive_file") {
      used -= std::min(used, bytes);
    }
  }
  return MemoryLimit{limit, limit - std::min(limit, used)};
}

}  // namespace

std::vector<Cgroup> cgroups_with(const std::string& controller, const fs::path& root) {
  std::vector<Cgroup> groups;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // proc(5): ID PARENT DEVICE ROOT MOUNT-POINT OPTIONS... - TYPE SOURCE SUPER-OPTIONS
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type != "cgroup2" && (type != "cgroup" || !lists(fields.back(), controller))) continue;
    const auto version = type == "cgroup2" ? Cgroup::Version::kTwo : Cgroup::Version::kOne;
    const auto group = own_group(root, version, controller);
    if (!group) continue;

    groups.push_back({root / fs::path(fields[4]).relative_path(), version});
    for (const fs::path& step : group->lexically_relative(fields[3])) {
      if (step == "..") break;  // The group lies outside what is mounted here.
      groups.push_back({groups.back().directory / step, version});
    }
  }
  return groups;
}

std::optional<unsigned> tightest_quota(const std::vector<Cgroup>& groups) {
  std::optional<unsigned> tightest;
  for (const Cgroup& group : groups) {
    if (const auto quota = quota_of(group)) tightest = std::min(*quota, tightest.value_or(*quota));
  }
  return tightest;
}

std::optional<MemoryLimit> tightest_memory_limit(const std::vector<Cgroup>& groups) {
  std::optional<MemoryLimit> tightest;
  for (const Cgroup& group : groups) {
    if (const auto limit = memory_limit_of(group)) {
      const MemoryLimit other = tightest.value_or(*limit);
      tightest = {std::min(limit->bytes, other.bytes), std::min(limit->free, other.free)};
    }
  }
  return tightest;
}

}  // namespace weft::detail
