#pragma once

// Every lock-free protocol gets its atomics here. The model tests put another header of this name
// first on the include path, so that they check the code that ships.

#include <atomic>

namespace weft::detail {

template <class T>
using Atomic = std::atomic<T>;

inline constexpr auto kRelaxed = std::memory_order_relaxed;
inline constexpr auto kAcquire = std::memory_order_acquire;
inline constexpr auto kRelease = std::memory_order_release;
inline constexpr auto kAcqRel = std::memory_order_acq_rel;
inline constexpr auto kSeqCst = std::memory_order_seq_cst;

/// Orders atomic operations only. ThreadSanitizer does not see it, so no plain data may rely on it.
inline void fence(std::memory_order order) noexcept { std::atomic_thread_fence(order); }

/// The free half of an asymmetric fence: it acts as a full fence against `heavy_fence()`.
inline void light_fence() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }

/// Makes every running thread of the process execute a full fence. Takes microseconds.
/// Precondition: `prepare_heavy_fence()` returned true.
void heavy_fence() noexcept;

/// False if the kernel, or a sandbox, refuses membarrier(2).
[[nodiscard]] bool prepare_heavy_fence() noexcept;

/// One round of a wait for another thread that is a few instructions from releasing something.
/// Later rounds give up the processor, in case that thread has lost its own.
void back_off(unsigned round) noexcept;

}  // namespace weft::detail
