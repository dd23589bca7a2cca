#pragma once

#include <string>
#include <string_view>
#include <weft/batch/job.hpp>
#include <weft/coro.hpp>
#include <weft/descriptor.hpp>

#include "batch/pause.hpp"
#include "batch/spool.hpp"

namespace weft::batch {

/// The reader of the run's output has gone away.
class BrokenPipe : public Error {
 public:
  using Error::Error;
};

/// The run's stdout or stderr. A slow reader never blocks the loop, and the descriptor's flags,
/// which other processes share, are never changed.
class Outlet {
 public:
  Outlet(int fd, std::string name);

  /// One call at a time. `pause`, if any, runs while the reader keeps it waiting.
  ///
  /// Throws: Error, and again for every later call.
  Coro<> write(std::string_view bytes, PauseClock* pause);

  /// Moves bytes from `pipe` if that needs no wait, and says how many. Failures are left for
  /// `write` to find. It never writes to a terminal.
  [[nodiscard]] std::size_t splice_from(int pipe);

  /// From now on, a reader that takes nothing for a second counts as a failure.
  void lose_patience() { patient_ = false; }

  [[nodiscard]] bool at_line_start() const { return at_line_start_; }

  /// Moves what it can of the bytes that `spool` has spilled, without a copy in memory. The rest,
  /// and any failure, is left for `write`. It never writes to a terminal.
  Coro<> send_from(Spool& spool, PauseClock* pause);

 private:
  [[nodiscard]] ssize_t write_some(std::string_view bytes) const;
  void widen();
  Coro<> await_room(PauseClock* pause);

  int fd_;
  std::string name_;
  Descriptor reopened_;
  bool regular_ = false;
  bool may_block_ = false;
  bool widened_ = false;
  bool patient_ = true;
  bool at_line_start_ = true;
  int error_ = 0;
};

}  // namespace weft::batch
