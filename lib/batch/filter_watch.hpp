#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <weft/batch/place.hpp>

#include "batch/clock.hpp"

namespace weft::batch {

/// Tells a keeper whose command has exited whether to wait for what it left running.
///
/// A shell does not wait for the `sort` in `cmd > >(sort)`, yet what that writes is the command's
/// work. Such a *filter* reads a pipe that has no writer left, and is not in the background. But so
/// does a server that got its settings on stdin and handles SIGINT, and that never ends. So unless
/// the command spells out a filter, one counts only while it holds the job's output and works.
class FilterWatch {
 public:
  /// The pipe with the inode `own_input` fed the command itself, and does not count.
  FilterWatch(const Command& command, ino_t own_input);

  /// Warns on stderr when it gives up on an idle process.
  [[nodiscard]] bool should_wait();

 private:
  struct Sighting {
    std::string name{};
    std::chrono::milliseconds work{};  // The processor time of all that is not in the background.
  };

  [[nodiscard]] std::optional<Sighting> find_filter() const;

  bool spelled_out_;
  ino_t own_input_;
  std::chrono::milliseconds work_{};
  Clock::time_point last_busy_ = Clock::now();
};

}  // namespace weft::batch
