#pragma once

#include <sys/types.h>

#include <weft/batch/place.hpp>

namespace weft::batch {

struct SpawnSetup {
  int in = 0;
  int out = 1;
  int err = 2;
  pid_t group = 0;  ///< 0 for a group of its own.
  bool dies_with_parent = true;
  bool leaves_batch_policy = false;      ///< It goes back to the ordinary scheduling policy.
  const char* script_shell = "/bin/sh";  ///< As in `Options`.
};

/// Starts `command` with no signal blocked. Returns -1, with errno set, if no process could be
/// made. If the program cannot be run, the process says why and exits with 126 or 127, as a shell
/// would. Only for a process with one thread and no signal handlers.
[[nodiscard]] pid_t spawn(const Command& command, const SpawnSetup& setup);

/// Ends a process that was forked and has run no program. `_exit` will not do: a sanitizer would
/// take that as the moment to report on the threads and memory of the parent.
[[noreturn]] void exit_child(int status);

}  // namespace weft::batch
