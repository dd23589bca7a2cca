#pragma once

#include <cstdint>

namespace weft::batch {

[[nodiscard]] std::uint64_t total_memory();

/// Bytes that a new process could take without swapping.
[[nodiscard]] std::uint64_t available_memory();

/// How many threads other than the caller are runnable at this moment. The load average would
/// take a minute to notice the jobs just started.
[[nodiscard]] std::uint64_t runnable_threads();

/// nohup and a shell's `&` have this process ignore some signals, and mean it.
[[nodiscard]] bool is_ignored(int signal);

}  // namespace weft::batch
