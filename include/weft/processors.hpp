#pragma once

namespace weft {

/// How many processors this process may keep busy: the smaller of its affinity mask and the
/// tightest cgroup quota above it, rounded up. At least 1.
[[nodiscard]] unsigned available_processors();

}  // namespace weft
