#pragma once

#include <sys/types.h>

namespace weft::detail {

/// Kills the children of a process that has been sent SIGSTOP, and theirs, and so on.
void kill_descendants(pid_t stopped) noexcept;

}  // namespace weft::detail
