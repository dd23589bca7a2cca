#include <stdexcept>
#include <weft/semaphore.hpp>

namespace weft::detail {

SemaphoreState::SemaphoreState(std::ptrdiff_t permits, std::ptrdiff_t bound)
    : permits_(permits), bound_(bound) {
  if (permits < 0) throw std::invalid_argument("weft: a semaphore cannot start below 0 permits");
}

Verdict SemaphoreState::proceed(Section& section, Waiter& waiter) noexcept {
  if (waiter.failure && waiter.was_woken()) ++permits_;
  // Those who came while this one was on its way had to queue, even if there were permits.
  while (permits_ > 0 && waiters_.wake_one(section)) --permits_;
  return Verdict::kDone;
}

}  // namespace weft::detail
