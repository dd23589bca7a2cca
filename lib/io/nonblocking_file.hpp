#pragma once

#include <sys/types.h>

#include <span>
#include <string_view>
#include <weft/descriptor.hpp>

namespace weft::detail {

/// Reads and writes that do not wait, for a descriptor that is not a socket and so has no flag to
/// ask for that call by call.
///
/// O_NONBLOCK belongs to the open file, which others may share: a shell, or this program's stdout.
/// They would fail with EAGAIN. So a pipe or a terminal gets an open file of its own first; where
/// that is refused, it stays blocking and is polled before each call. Only a write to such a
/// terminal needs the flag, and has it for the length of the call.
class NonblockingFile {
 public:
  /// The descriptor stays the caller's.
  ///
  /// Throws: std::system_error.
  explicit NonblockingFile(int descriptor);

  // As the system calls, but a write raises no SIGPIPE.
  [[nodiscard]] ssize_t read(std::span<char> space) const noexcept;
  [[nodiscard]] ssize_t write(std::string_view bytes) const noexcept;

 private:
  [[nodiscard]] bool reopen(int flags);
  [[nodiscard]] bool may_call(short event) const noexcept;

  int descriptor_;
  bool blocks_ = false;
  Descriptor former_file_;  // It may hold a lock.
};

}  // namespace weft::detail
