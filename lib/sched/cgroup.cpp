#include "sched/cgroup.hpp"

#include <absl/algorithm/container.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

/// Version 1 has a hierarchy per controller; version 2 has one for all.
enum class CgroupVersion : std::uint8_t { kOne, kTwo };

bool lists_cpu(const std::string& controllers) {
  const std::vector<std::string> names = absl::StrSplit(controllers, ',');
  return absl::c_linear_search(names, "cpu");
}

/// This process's group in the hierarchy that holds the `cpu` controller.
std::optional<fs::path> own_group(const fs::path& root, CgroupVersion version) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    if (version == CgroupVersion::kTwo ? fields[1].empty() : lists_cpu(fields[1])) return fields[2];
  }
  return std::nullopt;
}

/// A quota of "max" (version 2) or -1 (version 1) is no limit.
std::optional<unsigned> quota_of(const fs::path& group, CgroupVersion version) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (version == CgroupVersion::kTwo) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

std::optional<unsigned> cgroup_quota(const fs::path& root) {
  std::optional<unsigned> tightest;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // proc(5): ID PARENT DEVICE ROOT MOUNT-POINT OPTIONS... - TYPE SOURCE SUPER-OPTIONS
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type != "cgroup2" && (type != "cgroup" || !lists_cpu(fields.back()))) continue;
    const auto version = type == "cgroup2" ? CgroupVersion::kTwo : CgroupVersion::kOne;
    const auto group = own_group(root, version);
    if (!group) continue;

    fs::path directory = root / fs::path(fields[4]).relative_path();
    const auto tighten = [&] {
      if (const auto quota = quota_of(directory, version)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
    };
    tighten();
    for (const fs::path& step : group->lexically_relative(fields[3])) {
      if (step == "..") break;  // The group lies outside what is mounted here.
      directory /= step;
      tighten();
    }
  }
  return tightest;
}

}  // namespace weft::detail
