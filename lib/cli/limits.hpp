#pragma once

#include <cstddef>

// Input past these limits is refused. docs/runner.md states them.
namespace weft::cli {

inline constexpr std::size_t kMiB = std::size_t{1} << 20U;

inline constexpr std::size_t kLongestLine = 16 * kMiB;
/// For what has to be held whole: a --pipe block, or a pipe that is read more than once.
inline constexpr std::size_t kMostHeldBytes = 1024 * kMiB;
inline constexpr std::size_t kLargestToml = 64 * kMiB;
inline constexpr std::size_t kMostGraphJobs = 10'000'000;
inline constexpr int kDeepestNesting = 32;

}  // namespace weft::cli
