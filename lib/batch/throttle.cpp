#include "batch/throttle.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "batch/machine.hpp"

namespace weft::batch {

bool Throttle::too_busy() const {
  return options_.max_load > 0 && static_cast<double>(runnable_threads()) >= options_.max_load;
}

bool Throttle::short_of_memory() const {
  return options_.min_free_memory != 0 && available_memory() < options_.min_free_memory;
}

bool Throttle::allows_start(std::size_t running) const {
  if (options_.dry_run) return true;
  return running < ceiling_ && (options_.delay.zero() || Clock::now() >= not_before_) &&
         !too_busy() && !short_of_memory();
}

std::optional<Clock::time_point> Throttle::note_start() {
  if (options_.dry_run) return std::nullopt;
  last_moving_ = Clock::now();
  if (options_.delay.zero()) return std::nullopt;
  not_before_ = options_.delay.after(last_moving_);
  return not_before_;
}

std::optional<std::string> Throttle::explain_standstill(bool standing) {
  if (!standing || options_.dry_run || Clock::now() < not_before_) last_moving_ = Clock::now();
  if (explained_ || Clock::now() - last_moving_ < std::chrono::seconds(1)) return std::nullopt;
  std::optional<std::string> reason;
  if (short_of_memory()) {
    reason = absl::StrFormat("waiting until %d MiB of memory are free; now %d MiB are",
                             options_.min_free_memory >> 20, available_memory() >> 20);
  } else if (too_busy()) {
    reason = absl::StrFormat("waiting until the load is below %g", options_.max_load);
  }
  explained_ = reason.has_value();
  return reason;
}

bool Throttle::note_shortage(std::size_t running) {
  ceiling_ = std::max<std::size_t>(running, 1);
  if (running > 0) return true;
  if (!starved_since_) starved_since_ = Clock::now();
  return Clock::now() - *starved_since_ < std::chrono::minutes(1);
}

void Throttle::relax() {
  if (ceiling_ != kNoCeiling) ++ceiling_;
}

bool Throttle::memory_is_critical() const {
  return options_.min_free_memory != 0 && available_memory() < options_.min_free_memory / 2;
}

}  // namespace weft::batch
