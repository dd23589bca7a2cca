#include "sched/bell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "sched/system_call.hpp"

namespace weft::detail {

bool Bell::ring(int threads) noexcept {
  if ((word_.fetch_or(kRung) & kRetired) != 0) return false;
  wake(threads);
  return true;
}

Bell::Heard Bell::wait(TimePoint limit) noexcept {
  const timespec until = to_timespec(limit.time_since_epoch());
  for (;;) {
    std::uint32_t word = kRung;
    if (word_.compare_exchange_strong(word, 0)) return Heard::kRing;
    if (word != 0) return Heard::kRetirement;
    if (syscall(SYS_futex, &word_, FUTEX_WAIT_BITSET_PRIVATE, 0, limit == kNever ? nullptr : &until,
                nullptr, FUTEX_BITSET_MATCH_ANY) != 0 &&
        errno == ETIMEDOUT) {
      return Heard::kNothing;
    }
  }
}

bool Bell::retire() noexcept {
  if ((word_.load() & kRetired) != 0) return false;
  const std::uint32_t before = word_.fetch_or(kRetired);
  wake(INT_MAX);
  return before == kRung;
}

void Bell::wake(int threads) noexcept { syscall(SYS_futex, &word_, FUTEX_WAKE_PRIVATE, threads); }

}  // namespace weft::detail
