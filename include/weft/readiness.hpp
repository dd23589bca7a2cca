#pragma once

#include <weft/coro.hpp>
#include <weft/detail/io/ready_wait.hpp>

namespace weft {

/// Waits until a read from `descriptor` would not block: there is data, an end or an error. A
/// regular file is always ready, and a pidfd once its process has ended. Any number of tasks may
/// wait, and all are woken. The descriptor must stay open meanwhile.
///
/// Cancellation: ends the wait at once.
/// Throws: std::system_error if the descriptor is not open.
inline detail::Readiness readable(int descriptor) noexcept {
  return {descriptor, detail::Direction::kRead};
}

/// Waits until a write to `descriptor` would not block; otherwise as `readable`.
///
/// Cancellation: ends the wait at once.
inline detail::Readiness writable(int descriptor) noexcept {
  return {descriptor, detail::Direction::kWrite};
}

}  // namespace weft
