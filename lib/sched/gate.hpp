#pragma once

#include <cstdint>
#include <weft/detail/sched/atomic.hpp>

namespace weft::detail {

/// Keeps a scheduler from stopping while another thread is half-way through handing it a job.
/// That job may be the last thing that the scheduler's owner is waiting for.
class Gate {
 public:
  /// Runs `action` and returns true, unless the gate is closed.
  template <class Action>
  [[nodiscard]] bool pass(Action action) noexcept {
    const bool open = (state_.fetch_add(1, kRelaxed) & kClosed) == 0;
    if (open) action();
    state_.fetch_sub(1, kRelease);
    return open;
  }

  /// Returns when every `action` that was let in has ended.
  void close() noexcept {
    state_.fetch_or(kClosed, kRelaxed);
    for (unsigned round = 0; state_.load(kAcquire) != kClosed; ++round) back_off(round);
  }

 private:
  static constexpr std::uint32_t kClosed = 1U << 31;

  Atomic<std::uint32_t> state_{0};
};

}  // namespace weft::detail
