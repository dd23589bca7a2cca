#include "batch/keeper_link.hpp"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <system_error>
#include <weft/weft.hpp>

#include "batch/output_files.hpp"
#include "batch/process_family.hpp"
#include "batch/wire.hpp"

namespace weft::batch {
namespace {

constexpr std::size_t kSmallRead = std::size_t{4} << 10;
constexpr std::size_t kLargeRead = std::size_t{256} << 10;

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

Fate fate_of(const Report& report) {
  if (report.spawn_error != 0) {
    return {Fate::Kind::kBusy, {.problem = std::generic_category().message(report.spawn_error)}};
  }
  const int status = report.wait_status;
  return {report.stopped != 0 ? Fate::Kind::kStopped : Fate::Kind::kEnded,
          {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
           .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0}};
}

}  // namespace

KeeperLink::KeeperLink(const KeeperSettings& settings, Conduit& conduit)
    : conduit_(conduit), events_(checked(::epoll_create1(EPOLL_CLOEXEC), "epoll_create")) {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  link_ = Descriptor(ends[0]);
  const Descriptor far_link(ends[1]);
  std::array<Descriptor, 2> writers;
  for (std::uint32_t channel = 0; channel < 2; ++channel) {
    checked(::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), "pipe");
    pipes_[channel] = Descriptor(ends[0]);
    writers[channel] = Descriptor(ends[1]);
    if (settings.terminal) continue;
    epoll_event event{.events = EPOLLIN, .data = {.u32 = channel}};
    checked(::epoll_ctl(events_.get(), EPOLL_CTL_ADD, ends[0], &event), "epoll_ctl");
  }

  // No handler of this process may ever run in the keeper.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_ = ::fork();
  if (pid_ == 0) {
    become_keeper(settings, {far_link.get(), writers[0].get(), writers[1].get(), pipes_[0].get(),
                             pipes_[1].get()});
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  checked(pid_, "fork");
}

KeeperLink::~KeeperLink() {
  hang_up();
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

void KeeperLink::hang_up() { ::shutdown(link_.get(), SHUT_WR); }

// It may block, but only briefly: an idle keeper does nothing but read.
bool KeeperLink::send(Order::Kind kind, const Command* command) {
  message_.assign(sizeof(Order), '\0');
  if (command != nullptr) command_fields(*command, Packer(message_));
  const Order order{kind, message_.size() - sizeof(Order)};
  std::memcpy(message_.data(), &order, sizeof order);
  for (std::string_view rest = message_; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(::send(link_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    rest.remove_prefix(static_cast<std::size_t>(sent));
  }
  if (message_.size() > kLargeRead) std::string().swap(message_);
  return true;
}

Coro<Fate> KeeperLink::run(Attempt& attempt) {
  Fate fate{.kind = Fate::Kind::kLost};
  reusable_ = false;
  if (!send(Order::Kind::kRun, &attempt.command())) co_return fate;
  const std::optional<Report> report = co_await relay_until_report(attempt);
  if (!report) co_await kill_orphans();
  if (epoll_event event{}; ::epoll_wait(events_.get(), &event, 1, 0) != 0) {
    co_await relay_waiting(attempt, Channel::kOut, pipes_[0].get());
    co_await relay_waiting(attempt, Channel::kErr, pipes_[1].get());
  }
  if (buffer_.size() > kSmallRead) std::vector<char>().swap(buffer_);
  if (!report) {
    fate.kind = Fate::Kind::kEnded;
    fate.ending.problem = "its keeper process was killed, or could not stop all that it started";
    co_return fate;
  }
  fate = fate_of(*report);
  if (fate.kind == Fate::Kind::kEnded) check_outputs(attempt.command(), fate.ending);
  if (report->leftovers != 0) {
    send(fate.ending.ok() ? Order::Kind::kRelease : Order::Kind::kDiscard);
    co_await readable(link_.get());  // Which is when it exits.
  }
  // One that could not start a process is let go, since it takes up a process itself.
  reusable_ = report->leftovers == 0 && report->spawn_error == 0;
  co_return fate;
}

Coro<std::optional<Report>> KeeperLink::relay_until_report(Attempt& attempt) {
  const std::stop_callback on_stop(attempt.stop_token(), [this] { send(Order::Kind::kStop); });
  std::array<epoll_event, 2> events{};
  for (;;) {
    // Were the link in the nested set, Linux would not learn that the keeper is about to wait, and
    // would wake this thread on a processor that another job is using.
    co_await race(readable(link_.get()), readable(events_.get()));
    Report report;
    const ssize_t size = ::recv(link_.get(), &report, sizeof report, MSG_DONTWAIT);
    if (size == sizeof report) co_return report;
    if (size >= 0 || errno != EAGAIN) co_return std::nullopt;
    const int count = ::epoll_wait(events_.get(), events.data(), events.size(), 0);
    for (int i = 0; i < count; ++i) {
      const std::uint32_t name = events[static_cast<std::size_t>(i)].data.u32;
      const auto channel = static_cast<Channel>(name);
      const int pipe = pipes_[name].get();
      if (buffer_.size() == kLargeRead && !conduit_.in_use && conduit_.fill_from(pipe)) {
        conduit_.in_use = true;
        co_await relay_waiting(attempt, channel, conduit_.out.get());
        conduit_.in_use = false;
      } else if (attempt.splice_from(channel, pipe) == 0) {
        co_await attempt.write(channel, read_output(pipe));
      }
    }
  }
}

// Only what is there now: a process left in the background could go on writing for ever.
Coro<> KeeperLink::relay_waiting(Attempt& attempt, Channel channel, int pipe) {
  int waiting = 0;
  ::ioctl(pipe, FIONREAD, &waiting);
  while (waiting > 0) {
    std::size_t size = attempt.splice_from(channel, pipe);
    if (size == 0) {
      const std::string_view bytes = read_output(pipe);
      if (bytes.empty()) break;
      size = bytes.size();
      co_await attempt.write(channel, bytes);
    }
    waiting -= static_cast<int>(size);
  }
}

// The buffer and the pipe grow only for a command that fills them.
std::string_view KeeperLink::read_output(int pipe) {
  if (buffer_.empty()) buffer_.resize(kSmallRead);
  const ssize_t got = ::read(pipe, buffer_.data(), buffer_.size());
  const std::size_t size = got > 0 ? static_cast<std::size_t>(got) : 0;
  if (size == buffer_.size() && size < kLargeRead) {
    buffer_.resize(size * 4);
    if (buffer_.size() == kLargeRead) ::fcntl(pipe, F_SETPIPE_SZ, kLargestPipe);
  }
  return {buffer_.data(), size};
}

std::size_t KeeperLink::signal_command(int signal) const {
  // If SIGCHLD is ignored, a dead keeper is reaped at once, and its number may be another's.
  siginfo_t info{};
  const bool ours =
      ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) == 0;
  return ours ? signal_family(pid_, signal) : 0;
}

// Without their keeper, a command's processes are known only by its session.
Coro<> KeeperLink::kill_orphans() const {
  while (signal_command(SIGKILL) > 0) co_await sleep(std::chrono::milliseconds(5));
}

}  // namespace weft::batch
