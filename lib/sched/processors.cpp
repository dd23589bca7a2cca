#include <sched.h>

#include <algorithm>
#include <array>
#include <weft/processors.hpp>

#include "sched/cgroup.hpp"

namespace weft {

unsigned available_processors() {
  std::array<cpu_set_t, 8> mask{};  // 8,192 processors, the most that Linux supports.
  sched_getaffinity(0, sizeof mask, mask.data());
  const auto affinity = static_cast<unsigned>(CPU_COUNT_S(sizeof mask, mask.data()));
  static const auto quota = detail::tightest_quota(detail::cgroups_with("cpu", "/"));
  return std::max(1U, std::min(affinity, quota.value_or(affinity)));
}

}  // namespace weft
