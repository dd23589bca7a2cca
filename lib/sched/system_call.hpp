#pragma once

#include <cerrno>
#include <chrono>
#include <ctime>
#include <system_error>

namespace weft::detail {

/// Passes on the result of a system call that reports failure as -1.
///
/// Throws: std::system_error, naming `what`.
template <class Result>
Result checked(Result result, const char* what) {
  if (result == -1) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

inline timespec to_timespec(std::chrono::nanoseconds length) noexcept {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(length);
  return {.tv_sec = seconds.count(), .tv_nsec = (length - seconds).count()};
}

}  // namespace weft::detail
