#pragma once

// A keeper is a process, forked from the run, that starts one command at a time.
//
// It is a child subreaper, so whatever a command starts stays among the keeper's descendants, even
// after setsid or a double fork, and nothing else ever does. That needs no privilege and no cgroup.
// It also outlives a run that is killed: when its link closes, it kills what it has and exits.
//
// A command that succeeds may leave processes behind. The keeper could not tell those from the next
// command's, so it retires. Otherwise it is used again, and so are its pipes.

#include <sys/resource.h>

#include <cstdint>
#include <string>

#include "batch/clock.hpp"

namespace weft::batch {

/// From the run to a keeper, followed by `size` bytes.
struct Order {
  enum class Kind : std::uint64_t {  // NOLINT(performance-enum-size): no padding goes on the wire.
    kRun,                            ///< A packed Command follows. Answered by one Report.
    kStop,                           ///< Ignored if the command has already ended.
    kRelease,                        ///< Exit, and let the leftovers live.
    kDiscard,                        ///< Stop the leftovers, and exit.
  };

  Kind kind = Kind::kStop;
  std::uint64_t size = 0;
};

struct Report {
  int wait_status = 0;
  int spawn_error = 0;  ///< An errno, if no process could be made.
  int stopped = 0;
  int leftovers = 0;  ///< If set, the next order is `kRelease` or `kDiscard`.
};

/// Visits the fields of a Command in their order on the wire.
void command_fields(auto& command, auto&& visit) {
  visit(command.arguments, command.extra_environment, command.directory, command.input);
}

struct KeeperSettings {
  Duration kill_after{};
  std::string script_shell{};
  rlim_t open_files = 0;  ///< The soft limit that commands get.
  int lease = -1;         ///< Held for as long as the keeper lives.
  /// Commands stay in the run's process group, read its terminal and write to these descriptors.
  bool terminal = false;
  int out = 1;
  int err = 2;
};

struct KeeperDescriptors {
  int link;
  int out;
  int err;
  int out_reader;
  int err_reader;
};

/// Becomes a keeper. To be called in a new process, with all signals blocked.
[[noreturn]] void become_keeper(const KeeperSettings& settings, KeeperDescriptors descriptors);

}  // namespace weft::batch
