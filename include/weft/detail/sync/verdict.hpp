#pragma once

#include <cstdint>
#include <weft/detail/task/failure.hpp>

namespace weft::detail {

/// How a step under a monitor's lock ended. The error that it names is made outside the lock.
enum class [[nodiscard]] Verdict : std::uint8_t {
  kDone,
  kWaiting,
  kDestroyed,
  kNotLocked,
  kTooManyReleases,
  kTooManyDone,
  kBroken,
  kEmpty,
  kFull,
  kShutDown,
};

/// Nothing for kDone and kWaiting.
[[nodiscard]] Failure failure_of(Verdict verdict) noexcept;

/// For a plain function that a user called.
inline void throw_unless_done(Verdict verdict) {
  if (verdict != Verdict::kDone) [[unlikely]] {
    failure_of(verdict).throw_if_any();
  }
}

}  // namespace weft::detail
