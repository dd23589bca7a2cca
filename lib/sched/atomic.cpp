#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <weft/detail/sched/atomic.hpp>

namespace weft::detail {

bool prepare_heavy_fence() noexcept {
  return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

/// The first registration takes a microsecond while the process has one thread, and tens of
/// milliseconds later on.
[[maybe_unused]] static const bool kRegisteredEarly = prepare_heavy_fence();

void heavy_fence() noexcept { syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0); }

void back_off(unsigned round) noexcept {
  constexpr unsigned kSpinningRounds = 7;
  if (round >= kSpinningRounds) {
    sched_yield();
    return;
  }
  for (unsigned pauses = 1U << round; pauses > 0; --pauses) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    asm volatile("");
#endif
  }
}

}  // namespace weft::detail
