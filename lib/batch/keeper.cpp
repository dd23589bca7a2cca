#include "batch/keeper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <optional>

#include "batch/files.hpp"
#include "batch/filter_watch.hpp"
#include "batch/process_family.hpp"
#include "batch/spawn.hpp"
#include "batch/wire.hpp"

namespace weft::batch {
namespace {

// Where a keeper holds its descriptors. Commands inherit 0, 1 and 2 as they are.
constexpr int kLinkFd = 3;
constexpr int kOutReaderFd = 4;
constexpr int kErrReaderFd = 5;
constexpr int kLeaseFd = 6;

// Long enough for processes that are already ending.
constexpr std::chrono::milliseconds kSettleTime{20};

constexpr std::chrono::microseconds kStayAwake{150};

// For a signal that is going round all the run's processes to reach the run itself.
constexpr std::chrono::seconds kSweepTime{1};

// A keeper wakes as soon as its command has been loaded, only to wait again. Under this policy it
// does not push the command aside for that. Returns false if the user chose a policy.
bool enter_batch_policy() {
  const sched_param none{};
  return ::sched_getscheduler(0) == SCHED_OTHER && ::sched_setscheduler(0, SCHED_BATCH, &none) == 0;
}

class Keeper {
 public:
  Keeper(const KeeperSettings& settings, pid_t shared_group)
      : kill_after_(settings.kill_after),
        script_shell_(settings.script_shell),
        shared_group_(shared_group) {
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    child_events_ = Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  }

  [[noreturn]] void serve() {
    make_output_blocking();
    for (;;) {
      switch (receive()) {
        case Order::Kind::kRun: {
          const Report report = run();
          ::send(kLinkFd, &report, sizeof report, MSG_NOSIGNAL);
          if (report.leftovers == 0) make_output_blocking();
          break;
        }
        case Order::Kind::kStop:
          break;
        case Order::Kind::kRelease:
          hand_over(kOutReaderFd);
          hand_over(kErrReaderFd);
          exit_child(0);
        case Order::Kind::kDiscard:
          stop_family();
          exit_child(0);
      }
    }
  }

  [[noreturn]] void abandon() {
    kill_family();
    exit_child(0);
  }

 private:
  // Each command shares these open files, and may leave them otherwise.
  void make_output_blocking() const {
    if (shared_group_ != 0) return;
    for (const int fd : {1, 2}) ::fcntl(fd, F_SETFL, 0);
  }

  // The next command mostly follows a report at once, and a processor that has gone idle is slow to
  // wake. Asleep in a read, the keeper would also be woken each time that the run takes a report.
  void receive_more() {
    std::array<char, std::size_t{64} << 10> bytes;
    for (const Clock::time_point end = Clock::now() + kStayAwake;;) {
      const ssize_t got = ::recv(kLinkFd, bytes.data(), bytes.size(), MSG_DONTWAIT);
      if (got > 0) {
        inbox_.append(bytes.data(), static_cast<std::size_t>(got));
        return;
      }
      if (got == 0 || errno != EAGAIN) abandon();
      if (Clock::now() < end) {
        ::sched_yield();
      } else {
        pollfd link{kLinkFd, POLLIN, 0};
        ::poll(&link, 1, -1);
      }
    }
  }

  Order::Kind receive() {
    Order order;
    while (inbox_.size() < sizeof order) receive_more();
    std::memcpy(&order, inbox_.data(), sizeof order);
    while (inbox_.size() < sizeof order + order.size) receive_more();
    message_.assign(inbox_, sizeof order, order.size);
    inbox_.erase(0, sizeof order + order.size);
    return order.kind;
  }

  Report run() {
    Command command;
    command_fields(command, Unpacker(message_));
    std::array<int, 2> ends{-1, -1};
    if (command.input && ::pipe2(ends.data(), O_CLOEXEC) != 0) return {.spawn_error = errno};
    Descriptor feed(ends[1]);
    struct stat input{};
    if (feed) ::fstat(feed.get(), &input);
    {
      const Descriptor in(ends[0]);
      leader_ = spawn(command, {.in = in ? in.get() : 0,
                                .group = shared_group_,
                                .leaves_batch_policy = batch_policy_,
                                .script_shell = script_shell_.c_str()});
      if (leader_ < 0) {
        leader_ = 0;
        return {.spawn_error = errno};
      }
    }
    Report report;
    const bool ended =
        await_leader(std::move(feed), command.input) && await_filters(command, input.st_ino);
    if (ended) outlast_sweep();
    report.stopped = static_cast<int>(!ended);
    if (!ended || wait_status_ != 0) stop_family();
    report.leftovers = static_cast<int>(!family_gone());
    report.wait_status = wait_status_;
    return report;
  }

  // Feeds the command its input until it exits. Returns false if a stop is ordered first.
  bool await_leader(Descriptor feed, const std::optional<std::string>& input) {
    std::string_view unsent = input ? *input : std::string_view();
    if (feed) ::fcntl(feed.get(), F_SETFL, O_NONBLOCK);
    while (leader_ != 0) {
      if (unsent.empty()) feed = Descriptor();
      if (!inbox_.empty()) {
        receive();
        return false;
      }
      std::array<pollfd, 3> events{
          {{child_events_.get(), POLLIN, 0}, {kLinkFd, POLLIN, 0}, {feed.get(), POLLOUT, 0}}};
      ::poll(events.data(), events.size(), -1);
      if (events[0].revents != 0) {
        reap();
      } else if (events[1].revents != 0) {
        receive_more();
      } else if (events[2].revents != 0) {
        const ssize_t sent = ::write(feed.get(), unsent.data(), unsent.size());
        if (sent >= 0) unsent.remove_prefix(static_cast<std::size_t>(sent));
        if (sent < 0 && errno != EAGAIN) unsent = {};
      }
    }
    return true;
  }

  // Returns false if a stop is ordered first.
  bool await_filters(const Command& command, ino_t own_input) {
    if (await_family(kSettleTime)) return true;
    FilterWatch filters(command, own_input);
    for (Duration pause = kSettleTime; filters.should_wait() && !await_family(pause);
         pause = std::min<Duration>(pause * 5 / 4, 10 * kSettleTime)) {
      if (stop_comes_within({})) return false;
    }
    return true;
  }

  // Slurm ends a job by signalling its processes one by one: first all with SIGCONT, and then all
  // with SIGTERM, perhaps children before parents. A shell that has lost its child that way goes
  // on, and may even succeed. So once such a signal has reached the keeper, an ending counts only
  // if the run outlives it: one that is stopped meanwhile drops the results that it then gets.
  void outlast_sweep() {
    sigset_t signs;
    ::sigemptyset(&signs);
    ::sigaddset(&signs, SIGCONT);
    ::sigaddset(&signs, SIGTERM);
    bool swept = false;
    for (const timespec at_once{}; ::sigtimedwait(&signs, nullptr, &at_once) > 0;) swept = true;
    if (swept) stop_comes_within(kSweepTime);
  }

  bool stop_comes_within(std::chrono::milliseconds patience) {
    pollfd link{kLinkFd, POLLIN, 0};
    if (::poll(&link, 1, static_cast<int>(patience.count())) <= 0) return false;
    receive();
    return true;
  }

  void reap() {
    signalfd_siginfo event{};
    [[maybe_unused]] const ssize_t got = ::read(child_events_.get(), &event, sizeof event);
    int status = 0;
    pid_t pid = 0;
    while ((pid = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
      if (pid != leader_) continue;
      leader_ = 0;
      wait_status_ = status;
    }
    childless_ = pid < 0;
  }

  [[nodiscard]] bool family_gone() const { return childless_ && leader_ == 0; }

  // Returns whether every descendant ended within `patience`.
  bool await_family(Duration patience, bool watch_link = true) {
    const Clock::time_point start = Clock::now();
    while (!family_gone()) {
      const Duration left = patience - (Clock::now() - start);
      if (left <= Duration::zero()) return false;
      std::array<pollfd, 2> events{
          {{child_events_.get(), POLLIN, 0}, {watch_link ? kLinkFd : -1, POLLRDHUP, 0}}};
      const auto wait = std::chrono::ceil<std::chrono::milliseconds>(
          std::min<Duration>(left, std::chrono::minutes(1)));
      ::poll(events.data(), events.size(), static_cast<int>(wait.count()));
      if (events[1].revents != 0) abandon();
      reap();
    }
    return true;
  }

  // The cheap way to most of the family. It is safe only while the unreaped leader holds the
  // group's number. Returns the group, or 0 if it signalled none.
  [[nodiscard]] pid_t signal_group(int signal) const {
    if (leader_ == 0 || shared_group_ != 0 || ::kill(-leader_, signal) != 0) return 0;
    ::kill(-leader_, SIGCONT);
    return leader_;
  }

  void stop_family() {
    if (family_gone()) return;
    const pid_t group = signal_group(SIGTERM);
    if (group != 0 && await_family(std::min<Duration>(kSettleTime, kill_after_))) return;
    signal_family(::getpid(), SIGTERM, group);
    if (!await_family(kill_after_)) kill_family();
  }

  void kill_family() {
    if (signal_group(SIGKILL) != 0) await_family(kSettleTime, false);
    // A process can slip through a scan by forking, so scan until none is left. One that forks and
    // exits faster than any scan is an orphan each time, and so a child of the keeper. Those that
    // have become another user are out of reach, and are given up after a second.
    for (int fruitless = 0; !family_gone() && fruitless < 50;) {
      kill_children();
      fruitless = signal_family(::getpid(), SIGKILL) == 0 ? fruitless + 1 : 0;
      await_family(kSettleTime, false);
    }
    if (!family_gone()) exit_child(0);  // They must not be taken for the next command's.
  }

  // Leftovers would die of SIGPIPE at their next write, unless something goes on reading.
  static void hand_over(int reader) {
    const Descriptor null(::open("/dev/null", O_WRONLY | O_CLOEXEC));
    ::fcntl(reader, F_SETFL, 0);
    const SpawnSetup setup{
        .in = reader, .out = null.get(), .err = null.get(), .dies_with_parent = false};
    [[maybe_unused]] const pid_t pid = spawn({.arguments = {"cat"}, .directory = "/"}, setup);
  }

  Duration kill_after_;
  std::string script_shell_;
  pid_t shared_group_;
  bool batch_policy_ = enter_batch_policy();
  Descriptor child_events_;
  std::string inbox_;    // Read from the link, and not yet taken.
  std::string message_;  // What followed the last order.
  pid_t leader_ = 0;     // The command's own process, until it is reaped.
  int wait_status_ = 0;
  bool childless_ = true;
};

// Leaves exactly `wanted` open, as descriptors 0, 1, 2 and so on.
void arrange_descriptors(std::array<int, kLeaseFd + 1> wanted) {
  constexpr int kCount = kLeaseFd + 1;
  for (int& fd : wanted) {
    if (fd >= 0 && fd < kCount) fd = ::fcntl(fd, F_DUPFD, kCount);
  }
  for (int fd = 0; fd < kCount; ++fd) {
    const int source = wanted[static_cast<std::size_t>(fd)];
    if (::dup3(source, fd, fd > 2 ? O_CLOEXEC : 0) < 0) ::close(fd);
  }
  ::closefrom(kCount);
}

// The C library refuses to touch the two signals that it uses itself, which may be ignored too.
void reset_signal_actions() {
  const std::array<std::uint64_t, 8> default_action{};
  for (int signal = 1; signal < NSIG; ++signal) {
    ::syscall(SYS_rt_sigaction, signal, default_action.data(), nullptr, NSIG / 8);
  }
}

}  // namespace

void become_keeper(const KeeperSettings& settings, KeeperDescriptors descriptors) {
  // Out of the run's process group, so that a signal to that group spares the keeper.
  const pid_t shared_group = settings.terminal ? ::getpgrp() : 0;
  int in = -1;
  if (settings.terminal) {
    ::setpgid(0, 0);
    in = ::open("/dev/tty", O_RDONLY | O_CLOEXEC);
    descriptors.out = settings.out;
    descriptors.err = settings.err;
  } else {
    ::setsid();
  }
  if (in < 0) in = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  arrange_descriptors({in, descriptors.out, descriptors.err, descriptors.link,
                       descriptors.out_reader, descriptors.err_reader, settings.lease});
  reset_signal_actions();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = settings.open_files;
  ::setrlimit(RLIMIT_NOFILE, &limit);

  Keeper keeper(settings, shared_group);
  try {
    retitle_process("job-keeper");  // So that killing the run by its name spares the keeper.
    keeper.serve();
  } catch (...) {
    keeper.abandon();
  }
}

}  // namespace weft::batch
