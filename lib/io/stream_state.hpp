#pragma once

#include <atomic>
#include <weft/lock.hpp>

#include "io/byte_buffer.hpp"
#include "io/channel.hpp"

namespace weft::detail {

/// What a `Stream` shares with its operations, which may outlive it.
class StreamState : public Pinned {
 public:
  explicit StreamState(Descriptor descriptor) : channel(std::move(descriptor)) {}

  Channel channel;
  Lock writing;

 private:
  friend class Reading;

  std::atomic<bool> being_read_{false};
  ByteBuffer buffer_;
};

/// The right to read a stream. Bytes stay in the buffer until they are taken, which a read does
/// only after its last suspension: so a cancel loses none.
class Reading : public Pinned {
 public:
  /// Throws: std::system_error if the stream is null or closed; std::logic_error if it is being
  /// read.
  explicit Reading(StreamState* stream);
  ~Reading() { stream_.being_read_.store(false, kRelease); }

  [[nodiscard]] ByteBuffer& buffer() const noexcept { return stream_.buffer_; }

  /// Reads until the buffer holds `count` bytes, or the stream ends.
  [[nodiscard]] Coro<> fill(std::size_t count) const;

 private:
  StreamState& stream_;
  Channel::Use use_;
};

}  // namespace weft::detail
