#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <weft/coro.hpp>

#include "io/pipe.hpp"

namespace weft::detail {

struct SignalRoute;

/// A pipe into which the process's signal handler writes the numbers of some signals. A signalfd
/// would need every thread to block them, also those that weft did not start.
class SignalInbox : public Pinned {
 public:
  /// The handler itself does the killing, so that it works when every thread is stuck.
  enum class OnSecond : std::uint8_t { kDeliver, kKill };

  SignalInbox(std::span<const int> signals, OnSecond on_second);
  ~SignalInbox() { unsubscribe(); }

  [[nodiscard]] Coro<int> next() const;

 private:
  void subscribe(int signal);
  void unsubscribe() noexcept;

  PipeEnds pipe_;
  SignalRoute* route_;
  mutable std::mutex readers_mutex_;
};

}  // namespace weft::detail
