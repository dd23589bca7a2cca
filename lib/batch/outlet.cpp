#include "batch/outlet.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <climits>
#include <system_error>
#include <weft/weft.hpp>

#include "batch/conduit.hpp"
#include "batch/files.hpp"

namespace weft::batch {

Outlet::Outlet(int fd, std::string name) : fd_(fd), name_(std::move(name)) {
  struct stat status{};
  if (::fstat(fd, &status) != 0) {
    error_ = errno;
    return;
  }
  regular_ = S_ISREG(status.st_mode);
  if (S_ISFIFO(status.st_mode) && (::fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY) {
    // A second opening of the pipe has flags of its own.
    const std::string path = "/proc/self/fd/" + std::to_string(fd);
    reopened_ = Descriptor(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  }
  if (reopened_) {
    fd_ = reopened_.get();
  } else {
    may_block_ = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || ::isatty(fd) != 0;
  }
}

ssize_t Outlet::write_some(std::string_view bytes) const {
  if (may_block_) {
    // Being writable promises room for only so much.
    pollfd room{fd_, POLLOUT, 0};
    if (::poll(&room, 1, 0) <= 0) {
      errno = EAGAIN;
      return -1;
    }
    bytes = bytes.substr(0, PIPE_BUF);
  }
  return TEMP_FAILURE_RETRY(::write(fd_, bytes.data(), bytes.size()));
}

// For a flood of output, a pipe of the usual size would mean a wait after every 64 KiB.
void Outlet::widen() {
  if (!reopened_ || std::exchange(widened_, true)) return;
  if (::fcntl(fd_, F_GETPIPE_SZ) < kLargestPipe) ::fcntl(fd_, F_SETPIPE_SZ, kLargestPipe);
}

std::size_t Outlet::splice_from(int pipe) {
  if (may_block_ || error_ != 0) return 0;
  widen();
  const ssize_t moved = ::splice(pipe, nullptr, fd_, nullptr, kLargestPipe, SPLICE_F_NONBLOCK);
  return moved > 0 ? static_cast<std::size_t>(moved) : 0;
}

Coro<> Outlet::send_from(Spool& spool, PauseClock* pause) {
  if (!regular_ && !reopened_) co_return;
  widen();
  while (error_ == 0 && spool.has_spilled()) {
    const ssize_t sent = regular_ ? spool.send_to_file(fd_) : spool.send_to_pipe(fd_);
    if (sent > 0) continue;
    if (sent == 0 || errno != EAGAIN) break;
    co_await await_room(pause);
  }
}

Coro<> Outlet::await_room(PauseClock* pause) {
  const PauseClock::Scope paused(pause);
  const bool was_patient = patient_;
  const Outcome<void> room = co_await settle(wait_for(writable(fd_), std::chrono::seconds(1)));
  try {
    room.value();
  } catch (const std::system_error& refusal) {
    error_ = refusal.code().value();
  } catch (...) {  // The time is up, or the wait was cancelled.
    if (!was_patient) error_ = ETIMEDOUT;
  }
}

Coro<> Outlet::write(std::string_view bytes, PauseClock* pause) {
  while (error_ == 0 && !bytes.empty()) {
    const ssize_t written = write_some(bytes);
    if (written > 0) {
      at_line_start_ = bytes[static_cast<std::size_t>(written) - 1] == '\n';
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      co_await await_room(pause);
    } else {
      error_ = errno;
    }
  }
  if (error_ == EPIPE) throw BrokenPipe("cannot write " + name_ + ": Broken pipe");
  if (error_ != 0) throw_cannot("write", name_, error_);
}

}  // namespace weft::batch
