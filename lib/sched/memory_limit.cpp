#include <weft/memory_limit.hpp>

#include "sched/cgroup.hpp"

namespace weft {

std::optional<MemoryLimit> memory_limit() {
  static const std::vector<detail::Cgroup> groups = detail::cgroups_with("memory", "/");
  return detail::tightest_memory_limit(groups);
}

}  // namespace weft
