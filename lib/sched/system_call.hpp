#pragma once

#include <cerrno>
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

}  // namespace weft::detail
