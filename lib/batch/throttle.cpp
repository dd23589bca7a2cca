#include "batch/throttle.hpp"

#include <algorithm>
#include <weft/time.hpp>

#include "batch/machine.hpp"

namespace weft::batch {

bool Throttle::allows_start(std::size_t running) const {
  if (options_.dry_run) return true;
  return running < ceiling_ &&
         (options_.delay <= Duration::zero() || Clock::now() >= not_before_) &&
         (options_.max_load <= 0 || static_cast<double>(runnable_threads()) < options_.max_load) &&
         (options_.free_memory == 0 || available_memory() >= options_.free_memory);
}

std::optional<Clock::time_point> Throttle::note_start() {
  if (options_.delay <= Duration::zero() || options_.dry_run) return std::nullopt;
  not_before_ = Delay(options_.delay).after(Clock::now());
  return not_before_;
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
  return options_.free_memory != 0 && available_memory() < options_.free_memory / 2;
}

}  // namespace weft::batch
