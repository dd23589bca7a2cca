#include "io/nonblocking_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <mutex>
#include <string>

#include "sched/system_call.hpp"

namespace weft::detail {
namespace {

/// A pipe has no MSG_NOSIGNAL. The signal goes to the writing thread, which blocks it and takes it.
ssize_t write_without_sigpipe(int descriptor, std::string_view bytes) noexcept {
  sigset_t sigpipe;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  sigset_t earlier_mask;
  pthread_sigmask(SIG_BLOCK, &sigpipe, &earlier_mask);
  const bool was_blocked = sigismember(&earlier_mask, SIGPIPE) == 1;
  sigset_t pending;
  const bool was_pending =
      was_blocked && sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;

  const ssize_t count = write(descriptor, bytes.data(), bytes.size());
  const int error = errno;

  constexpr timespec kAtOnce{};
  if (count < 0 && error == EPIPE && !was_pending) sigtimedwait(&sigpipe, nullptr, &kAtOnce);
  if (!was_blocked) pthread_sigmask(SIG_UNBLOCK, &sigpipe, nullptr);
  errno = error;
  return count;
}

/// Sets O_NONBLOCK for just this call. The mutex keeps one stream from taking it back during
/// another's.
ssize_t write_with_flag_lent(int descriptor, std::string_view bytes) noexcept {
  static std::mutex mutex;
  const std::lock_guard guard(mutex);
  const int flags = fcntl(descriptor, F_GETFL);
  fcntl(descriptor, F_SETFL, flags | O_NONBLOCK);
  const ssize_t count = write(descriptor, bytes.data(), bytes.size());
  const int error = errno;
  fcntl(descriptor, F_SETFL, flags);
  errno = error;
  return count;
}

/// Not the master side of a pseudo-terminal: opening that again would make a new one, and no poll
/// says how much it will take.
bool is_pipe_or_terminal(int descriptor) {
  struct stat status{};
  unsigned terminal_number = 0;
  checked(fstat(descriptor, &status), "fstat");
  return S_ISFIFO(status.st_mode) ||
         (isatty(descriptor) == 1 && ioctl(descriptor, TIOCGPTN, &terminal_number) != 0);
}

}  // namespace

NonblockingFile::NonblockingFile(int descriptor) : descriptor_(descriptor) {
  const int flags = checked(fcntl(descriptor, F_GETFL), "weft: a Stream needs an open descriptor");
  if ((flags & O_NONBLOCK) != 0) return;
  blocks_ = is_pipe_or_terminal(descriptor) && !reopen(flags);
  if (!blocks_) checked(fcntl(descriptor, F_SETFL, flags | O_NONBLOCK), "fcntl");
}

/// False if the file is another user's, or there is no /proc.
bool NonblockingFile::reopen(int flags) {
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor_);
  const Descriptor own(open(path.c_str(), (flags & O_ACCMODE) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!own) return false;
  const int on_exec = fcntl(descriptor_, F_GETFD) == FD_CLOEXEC ? O_CLOEXEC : 0;
  former_file_ = Descriptor(checked(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0), "fcntl"));
  checked(dup3(own.get(), descriptor_, on_exec), "dup3");
  return true;
}

/// If not, errno says why.
bool NonblockingFile::may_call(short event) const noexcept {
  if (!blocks_) return true;
  pollfd wanted{.fd = descriptor_, .events = event, .revents = 0};
  const int ready = poll(&wanted, 1, 0);
  if (ready == 0) errno = EAGAIN;
  return ready > 0;
}

ssize_t NonblockingFile::read(std::span<char> space) const noexcept {
  return may_call(POLLIN) ? ::read(descriptor_, space.data(), space.size()) : -1;
}

ssize_t NonblockingFile::write(std::string_view bytes) const noexcept {
  if (!blocks_) return write_without_sigpipe(descriptor_, bytes);
  if (!may_call(POLLOUT)) return -1;
  // A pipe that polls as writable has room for PIPE_BUF bytes; a terminal, perhaps for one.
  if (isatty(descriptor_) != 1)
    return write_without_sigpipe(descriptor_, bytes.substr(0, PIPE_BUF));
  return write_with_flag_lent(descriptor_, bytes);
}

}  // namespace weft::detail
