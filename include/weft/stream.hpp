#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <weft/coro.hpp>
#include <weft/descriptor.hpp>

namespace weft {
namespace detail {
class StreamState;
}

/// The stream ended before `readexactly` had its bytes. Those that came can still be read.
class IncompleteReadError : public std::system_error {
 public:
  IncompleteReadError(std::size_t expected, std::size_t available);
};

/// A line is longer than the limit. Its bytes can still be read.
class LimitOverrunError : public std::system_error {
 public:
  explicit LimitOverrunError(std::size_t limit);
};

/// Buffered reading and writing on a pipe, a stream socket or a terminal.
///
/// It belongs to no executor. One task may read at a time, while any number write. Each operation
/// throws std::system_error if the system call fails or the stream is closed, and a read throws
/// std::logic_error while another is under way.
class Stream {
 public:
  static constexpr std::size_t kDefaultLineLimit = std::size_t{64} << 10;

  /// A closed stream.
  Stream() noexcept = default;

  /// Takes the descriptor over. The duplicates of a pipe, a socket or a terminal stay blocking.
  ///
  /// Throws: std::system_error if it is not open, or is a socket for messages.
  explicit Stream(Descriptor descriptor);

  Stream(Stream&& other) noexcept = default;
  Stream& operator=(Stream other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Stream() { close(); }

  /// Gives up to `most` bytes as soon as there are any, and none at the end of the stream.
  ///
  /// Cancellation: no byte is lost.
  [[nodiscard]] Coro<std::string> read(std::size_t most) const;

  /// The same into `space`; gives the number of bytes.
  ///
  /// Cancellation: no byte is lost.
  [[nodiscard]] Coro<std::size_t> readinto(std::span<char> space) const;

  /// Gives everything up to the end of the stream.
  ///
  /// Cancellation: no byte is lost.
  [[nodiscard]] Coro<std::string> read() const;

  /// Gives one line with its '\n'. The last may lack one, and after it comes an empty string.
  ///
  /// Cancellation: no byte is lost.
  /// Throws: LimitOverrunError if more than `limit` bytes come before the '\n'.
  [[nodiscard]] Coro<std::string> readline(std::size_t limit = kDefaultLineLimit) const;

  /// Cancellation: no byte is lost.
  /// Throws: IncompleteReadError if the stream ends first.
  [[nodiscard]] Coro<std::string> readexactly(std::size_t count) const;

  /// Waits until the kernel has taken all of `bytes`, which are borrowed until then. Writes take
  /// turns, so their bytes never mix. A peer that has closed is an error, never SIGPIPE.
  ///
  /// Cancellation: a first part of `bytes` may have been sent.
  [[nodiscard]] Coro<> write(std::string_view bytes) const;

  /// Lets the peer read to an end. A socket can still be read; anything else is closed.
  void write_eof() const;

  /// Fails the operations that are under way, and closes the descriptor when they have left it.
  void close() const noexcept;

  /// For socket options and the like; -1 once the stream is closed.
  [[nodiscard]] int descriptor() const noexcept;

  /// For weft's own layers; null for a stream that was never open.
  [[nodiscard]] detail::StreamState* state() const noexcept { return state_.get(); }

 private:
  std::shared_ptr<detail::StreamState> state_;
};

struct Pipe {
  Stream reader;
  Stream writer;
};

/// Throws: std::system_error.
[[nodiscard]] Pipe open_pipe();

/// Two connected local sockets.
///
/// Throws: std::system_error.
[[nodiscard]] std::pair<Stream, Stream> open_socket_pair();

}  // namespace weft
