#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace weft::batch {

/// Signals the living descendants of `root`, the members of the session that it leads and their
/// descendants, but not `root` itself, nor the process group `spared`. `root` must be this process
/// or a child that it has not reaped, so that its number cannot have passed to another.
///
/// Returns how many it reached. Those that fork meanwhile can be missed.
std::size_t signal_family(pid_t root, int signal, pid_t spared = 0);

struct Filter {
  std::string name{};
  /// The processor time of all descendants that are not in the background.
  std::chrono::milliseconds work{};
};

/// A descendant that is working through the last of its input: it reads a pipe that has no writer
/// left, and is not in the background. The pipe with the inode `own_input` fed the command itself,
/// and does not count.
[[nodiscard]] std::optional<Filter> find_filter(ino_t own_input);

/// Kills children of this thread, which must be the only one that reaps them. It may miss some, but
/// takes microseconds, while `signal_family` has to read about every process on the machine.
void kill_children();

/// 0 if the process has none, or is gone.
[[nodiscard]] pid_t parent_of(pid_t pid);

/// Replaces the name and the command line that ps and pkill see for this process.
void retitle_process(std::string_view title);

}  // namespace weft::batch
