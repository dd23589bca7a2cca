#pragma once

#include <cstdint>

namespace weft::batch {

/// The slots of `-j0`.
inline constexpr std::uint32_t kSlotsWithoutLimit = 1024;

/// The machine's, or what a cgroup allows if that is less.
[[nodiscard]] std::uint64_t total_memory();

/// Bytes that a new process could take without swapping.
[[nodiscard]] std::uint64_t available_memory();

/// How many threads other than the caller are runnable at this moment. The load average would
/// take a minute to notice the jobs just started.
[[nodiscard]] std::uint64_t runnable_threads();

/// Asks that this thread, when woken, run ahead of a job on its processor. Otherwise a slot can
/// stand empty for the rest of that job's time slice. It lasts as long as the thread, gives it no
/// greater share, is not inherited, and does nothing before Linux 6.12.
void wake_promptly();

}  // namespace weft::batch
