#pragma once

#include <list>
#include <optional>
#include <string>
#include <weft/batch/options.hpp>
#include <weft/batch/place.hpp>
#include <weft/coro.hpp>
#include <weft/lock.hpp>

#include "batch/outlet.hpp"
#include "batch/spool.hpp"

namespace weft::batch {

class JobOutput;

/// What the jobs' outputs share: the two outlets, the right to write to them, and room to wait in.
class Console {
 public:
  explicit Console(const Options& options);

  /// Writes a line of weft's own, between jobs' output.
  Coro<> say(std::string line, Channel channel = Channel::kErr);

  /// The channel, if any, that writes to the file at `path`.
  [[nodiscard]] std::optional<Channel> channel_to(const std::string& path) const;

  /// Whether a progress line drawn now would stand clear of all other text.
  [[nodiscard]] bool quiet() const;

  /// Some job's output has found no room, and that job has not ended yet.
  [[nodiscard]] bool congested() const { return overflowing_ > 0; }

  /// The job that started first, of those whose output is not yet written.
  [[nodiscard]] const JobOutput* earliest() const {
    return open_.empty() ? nullptr : open_.front();
  }

  /// How many running attempts cannot go on until an earlier job has ended.
  [[nodiscard]] std::size_t held_back() const { return held_back_; }

  void lose_patience();

  /// Runs while the whole run is suspended.
  [[nodiscard]] PauseClock& suspended() { return suspended_; }

 private:
  friend JobOutput;

  /// The caller holds the floor.
  Coro<> write(Channel channel, std::string_view bytes, PauseClock* pause);

  const Options& options_;
  Outlet out_;
  Outlet err_;
  bool out_is_terminal_;
  Lock floor_;
  PauseClock suspended_;
  SpoolSpace space_;
  std::list<JobOutput*> open_;
  std::size_t overflowing_ = 0;
  std::size_t held_back_ = 0;
  bool warned_of_space_ = false;
  // Buffers for whoever holds the floor.
  std::string piece_;
  std::string tagged_;
};

}  // namespace weft::batch
