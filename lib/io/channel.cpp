#include "io/channel.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <weft/propagate.hpp>
#include <weft/sleep.hpp>

#include "io/reactor.hpp"
#include "sched/system_call.hpp"

namespace weft::detail {
namespace {

/// A peer that always keeps up must not keep the executor from its other work.
constexpr unsigned kMostCallsWithoutWaiting = 16;

/// Not inlined, since a coroutine might keep errno's address when it moves to another thread.
[[gnu::noinline]] ssize_t count_or_error(ssize_t result) noexcept {
  return result >= 0 ? result : -errno;
}

[[noreturn]] void fail_transfer(ssize_t result, const char* what) {
  throw std::system_error(static_cast<int>(-result), std::generic_category(), what);
}

}  // namespace

void refuse_closed_stream() {
  throw std::system_error(EBADF, std::generic_category(), "weft: the stream is closed");
}

Channel::Use::Use(Channel& channel) : channel_(channel) {
  if (!channel.enter(0)) refuse_closed_stream();
}

Channel::Channel(Descriptor descriptor)
    : descriptor_(std::move(descriptor)), number_(descriptor_.get()) {
  int type = 0;
  socklen_t size = sizeof type;
  is_socket_ = getsockopt(number_, SOL_SOCKET, SO_TYPE, &type, &size) == 0;
  if (!is_socket_) {
    file_.emplace(number_);
  } else if (type != SOCK_STREAM) {
    throw std::system_error(EPROTOTYPE, std::generic_category(),
                            "weft: a Stream would cut this socket's messages short");
  }
}

Coro<std::size_t> Channel::receive(std::span<char> space) {
  if (overdue(Direction::kRead)) co_await propagate(yield_now());
  for (;;) {
    // Cleared first: a cancel may end the wait after it has taken the edge.
    if (std::exchange(drained_, false)) co_await propagate(next_edge(Direction::kRead));
    if (closed()) refuse_closed_stream();
    const ssize_t result = try_receive(space);
    if (result >= 0) co_return result;
    if (result != -EAGAIN && result != -EINTR) fail_transfer(result, "weft: read");
    drained_ = result == -EAGAIN;
  }
}

Coro<> Channel::send(std::string_view bytes) {
  while (!bytes.empty()) {
    if (overdue(Direction::kWrite)) co_await propagate(yield_now());
    if (closed()) refuse_closed_stream();
    const ssize_t result = try_send(bytes);
    if (result >= 0) {
      bytes.remove_prefix(result);
    } else if (result == -EAGAIN) {
      co_await propagate(next_edge(Direction::kWrite));
    } else if (result != -EINTR) {
      fail_transfer(result, "weft: write");
    }
  }
}

ssize_t Channel::try_receive(std::span<char> space) noexcept {
  if (!is_socket_) return count_or_error(file_->read(space));
  iovec piece{space.data(), space.size()};
  msghdr message{};
  message.msg_iov = &piece;
  message.msg_iovlen = 1;
  const ssize_t result = count_or_error(recvmsg(number_, &message, MSG_DONTWAIT));
  // A short read shows that the socket is empty, which saves the call that would say so. The
  // exceptions are a stop at ancillary data, which sets a flag, and what the watchpoint has seen.
  const Watchpoint* const watchpoint = side(Direction::kRead).attachment.watchpoint;
  drained_ = result > 0 && static_cast<std::size_t>(result) < space.size() &&
             message.msg_flags == 0 && watchpoint != nullptr && !watchpoint->eventful();
  return result;
}

ssize_t Channel::try_send(std::string_view bytes) const noexcept {
  return count_or_error(
      is_socket_ ? ::send(number_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                 : file_->write(bytes));
}

bool Channel::overdue(Direction direction) noexcept {
  return ++side(direction).calls_without_waiting % kMostCallsWithoutWaiting == 0;
}

Readiness Channel::next_edge(Direction direction) {
  Side& waiting = side(direction);
  waiting.calls_without_waiting = 0;
  Scheduler& here = *thread_state.scheduler;
  const SchedulerRef& home = waiting.attachment.home;
  if (!home || &home->scheduler != &here) {
    Attachment other{here.share(), &watchpoint_of(here, number_)};
    // Loops that ride one pool share its watchpoints.
    if (other.watchpoint != waiting.attachment.watchpoint) {
      other.watchpoint->attach(direction);
      detach(direction, waiting.attachment);
    }
    const std::lock_guard guard(attachments_mutex_);
    std::swap(waiting.attachment, other);
  }
  // After the lock: either `close` finds the attachment, or this finds it closed.
  if (closed()) refuse_closed_stream();
  return {number_, direction, waiting.attachment.watchpoint};
}

void Channel::detach(Direction direction, const Attachment& attachment) noexcept {
  // The child of a fork() shares its parent's epoll sets.
  if (attachment.home && !attachment.home->scheduler.orphaned()) {
    attachment.watchpoint->detach(direction);
  }
}

void Channel::end_output() {
  if (!is_socket_) return close();
  const Use use(*this);
  checked(shutdown(number_, SHUT_WR), "weft: write_eof");
}

void Channel::close() noexcept {
  if (!enter(kClosed)) return;
  if (uses_.load(kRelaxed) != (kClosed | kUse)) {
    for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
      std::unique_lock lock(attachments_mutex_);
      const Attachment found = side(direction).attachment;
      lock.unlock();
      if (found.home && !found.home->scheduler.orphaned()) found.watchpoint->nudge(direction);
    }
  }
  leave();
}

bool Channel::enter(std::uint32_t flags) noexcept {
  for (std::uint32_t uses = uses_.load(kRelaxed); (uses & kClosed) == 0;) {
    if (uses_.compare_exchange_weak(uses, (uses + kUse) | flags, kAcquire, kRelaxed)) return true;
  }
  return false;
}

void Channel::leave() noexcept {
  if (uses_.fetch_sub(kUse, kAcqRel) != (kClosed | kUse)) return;
  for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
    detach(direction, std::exchange(side(direction).attachment, {}));
  }
  descriptor_.close();
  file_.reset();
}

}  // namespace weft::detail
