#include "batch/machine.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <string>
#include <weft/memory_limit.hpp>

#include "batch/files.hpp"

namespace weft::batch {
namespace {

constexpr MemoryLimit kNoLimit{UINT64_MAX, UINT64_MAX};

std::uint64_t meminfo_bytes(std::string_view key) {
  const std::string text = read_start("/proc/meminfo");
  const std::size_t at = text.find(key);
  if (at == std::string::npos) throw_cannot("read", "/proc/meminfo", ENODATA);
  return std::stoull(text.substr(at + key.size())) * 1024;
}

}  // namespace

std::uint64_t total_memory() {
  return std::min(meminfo_bytes("MemTotal:"), memory_limit().value_or(kNoLimit).bytes);
}

std::uint64_t available_memory() {
  return std::min(meminfo_bytes("MemAvailable:"), memory_limit().value_or(kNoLimit).free);
}

std::uint64_t runnable_threads() {
  std::istringstream fields(read_start("/proc/loadavg"));  // "0.20 0.18 0.12 1/80 11206"
  std::string average;
  std::uint64_t runnable = 0;
  fields >> average >> average >> average >> runnable;
  return runnable > 0 ? runnable - 1 : 0;
}

void wake_promptly() {
  // sched_setattr(2), which the C library does not declare.
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice, deadline, period;
  } attributes{};
  constexpr std::uint64_t kResetOnFork = 1;
  constexpr std::uint64_t kShortestSlice = 100'000;  // Nanoseconds.
  // The reset would also take a raised priority away from the jobs.
  if (::syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
      attributes.policy != SCHED_OTHER || attributes.nice < 0) {
    return;
  }
  attributes.flags = kResetOnFork;
  attributes.slice = kShortestSlice;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace weft::batch
