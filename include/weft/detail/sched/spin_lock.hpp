#pragma once

#include <weft/detail/sched/atomic.hpp>

namespace weft::detail {

/// A one-byte lock for a few instructions of library code. It costs one atomic exchange, half of
/// what a mutex does.
class SpinLock {
 public:
  void lock() noexcept {
    if (held_.exchange(true, kAcquire)) [[unlikely]] {
      contend();
    }
  }
  void unlock() noexcept { held_.store(false, kRelease); }

 private:
  [[gnu::noinline]] void contend() noexcept {
    for (unsigned round = 0; held_.load(kRelaxed) || held_.exchange(true, kAcquire); ++round) {
      back_off(round);
    }
  }

  Atomic<bool> held_{false};
};

}  // namespace weft::detail
