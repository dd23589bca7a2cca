#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>
#include <weft/batch/place.hpp>
#include <weft/coro.hpp>
#include <weft/descriptor.hpp>

#include "batch/conduit.hpp"
#include "batch/keeper.hpp"

namespace weft::batch {

/// The run's end of one keeper.
class KeeperLink {
 public:
  static constexpr unsigned kDescriptors = 4;

  /// `conduit` is shared with the other links on this Loop.
  ///
  /// Throws: std::system_error if there is no room for another process or descriptor.
  KeeperLink(const KeeperSettings& settings, Conduit& conduit);
  KeeperLink(const KeeperLink&) = delete;
  KeeperLink& operator=(const KeeperLink&) = delete;
  /// Waits for the keeper to exit.
  ~KeeperLink();

  /// As `Place::run`.
  Coro<Fate> run(Attempt& attempt);

  [[nodiscard]] bool reusable() const { return reusable_; }

  /// Signals the processes of the command. Returns how many there were.
  std::size_t signal_command(int signal) const;

  /// Tells the keeper to exit, so that many can do so at once.
  void hang_up();

 private:
  bool send(Order::Kind kind, const Command* command = nullptr);
  Coro<std::optional<Report>> relay_until_report(Attempt& attempt);
  Coro<> relay_waiting(Attempt& attempt, Channel channel, int pipe);
  [[nodiscard]] std::string_view read_output(int pipe);
  Coro<> kill_orphans() const;

  Conduit& conduit_;
  pid_t pid_ = 0;
  Descriptor link_;
  std::array<Descriptor, 2> pipes_;  // By channel.
  Descriptor events_;                // An epoll set of the pipes, to wait on as one.
  std::string message_;
  std::vector<char> buffer_;
  bool reusable_ = true;
};

}  // namespace weft::batch
