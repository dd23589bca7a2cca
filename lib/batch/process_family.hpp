#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::batch {

struct ProcessStatus {
  pid_t pid;
  pid_t parent;
  pid_t group;
  pid_t session;
  std::string name;
  bool dead;
  bool starting;        ///< Busy, and has run no program, nor for any time, since its fork.
  std::uint64_t ticks;  ///< Of processor time, with that of the children that it has reaped.
  std::uint64_t birth;
  std::uint64_t ignored_signals;
  std::uint64_t argument_bytes;
};

/// The descendants of `root`, the members of the session that it leads and their descendants, but
/// not `root` itself. `root` must be this process or a child that it has not reaped, so that its
/// number cannot have passed to another.
[[nodiscard]] std::vector<ProcessStatus> family_of(pid_t root);

/// Signals the living members of that family, except the process group `spared`.
///
/// Returns how many it reached. Those that fork meanwhile can be missed.
std::size_t signal_family(pid_t root, int signal, pid_t spared = 0);

/// Kills children of this thread, which must be the only one that reaps them. It may miss some, but
/// takes microseconds, while `signal_family` has to read about every process on the machine.
void kill_children();

/// 0 if the process has none, or is gone.
[[nodiscard]] pid_t parent_of(pid_t pid);

/// Replaces the name and the command line that ps and pkill see for this process.
void retitle_process(std::string_view title);

}  // namespace weft::batch
