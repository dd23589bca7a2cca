#pragma once

#include <chrono>
#include <thread>
#include <weft/time.hpp>

namespace weft {

struct WatchdogOptions {
  /// How long a task may keep its thread without offering it to others.
  Delay limit = std::chrono::milliseconds(100);
};

/// While it lives, a task of any executor that holds its thread for too long is named in a warning
/// to that executor's exception handler. The warning comes once for each such stretch, from the
/// watchdog's own thread, and does not wait for the task to let go.
class Watchdog {
 public:
  /// Throws: std::logic_error if there is another watchdog; std::invalid_argument unless `limit`
  /// is positive and finite; std::system_error if its thread cannot be had.
  explicit Watchdog(WatchdogOptions options = {});
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  std::jthread thread_;
};

}  // namespace weft
