#include <absl/strings/str_cat.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>
#include <weft/detail/task/whole_task.hpp>
#include <weft/propagate.hpp>
#include <weft/sleep.hpp>
#include <weft/stream.hpp>

#include "io/pipe.hpp"
#include "io/stream_state.hpp"

namespace weft {
namespace detail {
namespace {

using SharedStream = std::shared_ptr<StreamState>;

StreamState& opened(StreamState* stream) {
  if (stream == nullptr) refuse_closed_stream();
  return *stream;
}

/// Waits for `least` bytes or the end, and gives up to `most`.
Coro<std::string> read_between(SharedStream stream, std::size_t least, std::size_t most) {
  const Reading reading(stream.get());
  TaskState* const task = co_await WholeTask();
  co_await propagate(reading.fill(least));
  co_await seal(task);
  co_return reading.buffer().take(most);
}

Coro<std::string> read_exactly(SharedStream stream, std::size_t count) {
  const Reading reading(stream.get());
  TaskState* const task = co_await WholeTask();
  co_await propagate(reading.fill(count));
  if (reading.buffer().size() < count) throw IncompleteReadError(count, reading.buffer().size());
  co_await seal(task);
  co_return reading.buffer().take(count);
}

Coro<std::size_t> read_into(SharedStream stream, std::span<char> space) {
  const Reading reading(stream.get());
  TaskState* const task = co_await WholeTask();
  ByteBuffer& buffer = reading.buffer();
  if (buffer.size() == 0 && !space.empty() && task == nullptr) {
    co_return co_await propagate(stream->channel.receive(space));
  }
  co_await propagate(reading.fill(space.empty() ? 0 : 1));
  co_await seal(task);
  const std::size_t count = buffer.bytes().copy(space.data(), space.size());
  buffer.drop(count);
  co_return count;
}

Coro<std::string> read_line(SharedStream stream, std::size_t limit) {
  const Reading reading(stream.get());
  TaskState* const task = co_await WholeTask();
  ByteBuffer& buffer = reading.buffer();
  for (std::size_t searched = 0;; searched = buffer.size()) {
    co_await propagate(reading.fill(searched + 1));
    const std::size_t length = std::min(buffer.bytes().find('\n', searched), buffer.size());
    if (length > limit) throw LimitOverrunError(limit);
    if (length == buffer.size() && buffer.size() != searched) continue;
    co_await seal(task);
    co_return buffer.take(length + 1);
  }
}

Coro<> write_all(SharedStream stream, std::string_view bytes) {
  const Channel::Use use(opened(stream.get()).channel);
  const auto turn = co_await propagate(stream->writing.scoped());
  co_await propagate(stream->channel.send(bytes));
}

}  // namespace

Reading::Reading(StreamState* stream) : stream_(opened(stream)), use_(stream_.channel) {
  if (stream_.being_read_.exchange(true, kAcquire)) {
    throw std::logic_error("weft: another task is reading this stream");
  }
}

Coro<> Reading::fill(std::size_t count) const {
  if (buffer().size() >= count && should_cooperate()) co_await propagate(yield_now());
  while (buffer().size() < count) {
    const std::size_t received = co_await propagate(stream_.channel.receive(buffer().room()));
    if (received == 0) break;
    buffer().commit(received);
  }
}

}  // namespace detail

IncompleteReadError::IncompleteReadError(std::size_t expected, std::size_t available)
    : system_error(
          ENODATA, std::generic_category(),
          absl::StrCat("weft: the stream ended after ", available, " of ", expected, " bytes")) {}

LimitOverrunError::LimitOverrunError(std::size_t limit)
    : system_error(EMSGSIZE, std::generic_category(),
                   absl::StrCat("weft: a line is longer than ", limit, " bytes")) {}

Stream::Stream(Descriptor descriptor)
    : state_(std::make_shared<detail::StreamState>(std::move(descriptor))) {}

Coro<std::string> Stream::read(std::size_t most) const {
  return detail::read_between(state_, std::min<std::size_t>(most, 1), most);
}

Coro<std::size_t> Stream::readinto(std::span<char> space) const {
  return detail::read_into(state_, space);
}

Coro<std::string> Stream::read() const {
  return detail::read_between(state_, std::string::npos, std::string::npos);
}

Coro<std::string> Stream::readline(std::size_t limit) const {
  return detail::read_line(state_, limit);
}

Coro<std::string> Stream::readexactly(std::size_t count) const {
  return detail::read_exactly(state_, count);
}

Coro<> Stream::write(std::string_view bytes) const { return detail::write_all(state_, bytes); }

void Stream::write_eof() const { detail::opened(state()).channel.end_output(); }

void Stream::close() const noexcept {
  // A task that this wakes may destroy the Stream at once.
  if (const auto kept = state_) kept->channel.close();
}

int Stream::descriptor() const noexcept { return state_ ? state_->channel.descriptor() : -1; }

Pipe open_pipe() {
  detail::PipeEnds ends = detail::open_pipe_ends(O_NONBLOCK);
  return {Stream(std::move(ends.reading)), Stream(std::move(ends.writing))};
}

std::pair<Stream, Stream> open_socket_pair() {
  std::array<int, 2> ends{};
  detail::checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  Descriptor first(ends[0]);
  Descriptor second(ends[1]);
  return {Stream(std::move(first)), Stream(std::move(second))};
}

}  // namespace weft
