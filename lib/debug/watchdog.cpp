#include <absl/strings/str_cat.h>
#include <pthread.h>

#include <condition_variable>
#include <stdexcept>
#include <weft/watchdog.hpp>

#include "debug/lookout.hpp"
#include "debug/quote.hpp"
#include "task/report.hpp"

namespace weft {
namespace {

void warn_of(const detail::Stall& stall) {
  const std::string culprit =
      stall.task_name.empty() ? "a child of a gather" : "task " + detail::quote(stall.task_name);
  const auto length = std::chrono::ceil<std::chrono::milliseconds>(stall.length);
  detail::report(&stall.executor->scheduler,
                 {absl::StrCat(culprit, " has held ", stall.thread_name, " for ", length.count(),
                               " ms without suspending"),
                  nullptr, stall.task_name});
}

void watch_for_stalls(const std::stop_token& stop, std::chrono::nanoseconds limit) {
  constexpr int kLooksPerLimit = 4;
  constexpr std::chrono::nanoseconds kShortestInterval = std::chrono::microseconds(250);
  const auto interval = std::max(limit / kLooksPerLimit, kShortestInterval);
  pthread_setname_np(pthread_self(), "weft-watchdog");
  std::mutex mutex;
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex);
  while (!alarm.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    try {
      for (const detail::Stall& stall : detail::Lookout::instance().new_stalls(limit)) {
        warn_of(stall);
      }
    } catch (const std::bad_alloc&) {
      // A warning is not worth ending the program for.
    }
  }
}

}  // namespace

Watchdog::Watchdog(WatchdogOptions options) {
  if (options.limit.zero() || options.limit.endless()) {
    throw std::invalid_argument("weft: a Watchdog's limit must be positive and finite");
  }
  thread_ = std::jthread(watch_for_stalls, options.limit.after({}).time_since_epoch());
  detail::Lookout::instance().begin_watch();
}

Watchdog::~Watchdog() { detail::Lookout::instance().end_watch(); }

}  // namespace weft
