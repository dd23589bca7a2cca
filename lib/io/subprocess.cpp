#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <mutex>
#include <thread>
#include <weft/detail/task/whole_task.hpp>
#include <weft/gather.hpp>
#include <weft/propagate.hpp>
#include <weft/readiness.hpp>
#include <weft/subprocess.hpp>

#include "io/process_tree.hpp"
#include "io/spawn.hpp"
#include "io/stream_state.hpp"
#include "sched/system_call.hpp"

namespace weft {
namespace detail {

/// P_PIDFD, which glibc names only from 2.36 on.
constexpr auto kByPidfd = static_cast<idtype_t>(3);

/// What a `Subprocess` shares with its operations, which may outlive it.
class ChildProcess : public Pinned {
 public:
  ChildProcess(const std::vector<std::string>& arguments, const SubprocessOptions& options)
      : pid(spawn_program(arguments, options, pipes)),
        pidfd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {
    if (pidfd) return;
    const int error = errno;
    if (error != ESRCH) {  // Which is when it has been reaped, because SIGCHLD is ignored.
      ::kill(pid, SIGKILL);
      TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
    }
    throw std::system_error(error, std::generic_category(), "weft: cannot watch " + arguments[0]);
  }

  /// Reaps the child if it has ended.
  std::optional<int> returncode() {
    const std::lock_guard guard(mutex_);
    if (returncode_) return returncode_;
    siginfo_t end{};
    checked(waitid(kByPidfd, pidfd.get(), &end, WEXITED | WNOHANG),
            "weft: the child's status is lost, as SIGCHLD is ignored or another wait took it");
    if (end.si_pid != 0) returncode_ = end.si_code == CLD_EXITED ? end.si_status : -end.si_status;
    return returncode_;
  }

  /// False, with errno set, if the child exists and did not get it.
  [[nodiscard]] bool signal(int number) const noexcept { return reaches(number) || errno == ESRCH; }

  /// False if the child exists and could not be killed.
  [[nodiscard]] bool kill_with_descendants() const noexcept {
    // The signal fails once the child is reaped, when its number may be another process's.
    if (reaches(SIGSTOP)) {
      kill_descendants(pid);
      ::kill(-pid, SIGKILL);  // Its process group, if it leads one.
    }
    return signal(SIGKILL);
  }

  void block_and_reap() noexcept {
    siginfo_t end{};
    TEMP_FAILURE_RETRY(waitid(kByPidfd, pidfd.get(), &end, WEXITED | WNOWAIT));
    try {
      returncode();
    } catch (const std::system_error&) {
      // Somebody else has reaped it.
    }
  }

  StandardPipes pipes;
  const pid_t parent = getpid();
  const pid_t pid;
  const Descriptor pidfd;

 private:
  [[nodiscard]] bool reaches(int number) const noexcept {
    return syscall(SYS_pidfd_send_signal, pidfd.get(), number, nullptr, 0) == 0;
  }

  std::mutex mutex_;
  std::optional<int> returncode_;
};

namespace {

using SharedChild = std::shared_ptr<ChildProcess>;

Coro<int> wait_for_child(SharedChild child) {
  for (;;) {
    if (const std::optional<int> returncode = child->returncode()) co_return *returncode;
    co_await propagate(readable(child->pidfd.get()));
  }
}

Coro<> feed_child(const Stream& in, std::string_view input) {
  try {
    if (!input.empty()) co_await in.write(input);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;
  }
  in.close();
}

/// One of a child's outputs, which stays in its stream's buffer until all else is done.
class ChildOutput {
 public:
  explicit ChildOutput(const Stream& pipe) {
    if (pipe.descriptor() >= 0) reading_.emplace(pipe.state());
  }

  Coro<> collect() const {
    if (reading_) co_await propagate(reading_->fill(std::string::npos));
  }
  std::string take() const { return reading_ ? reading_->buffer().take(std::string::npos) : ""; }

 private:
  std::optional<Reading> reading_;
};

Coro<Subprocess::Output> communicate_with(SharedChild child, std::string input) {
  const ChildOutput out(child->pipes[STDOUT_FILENO]);
  const ChildOutput err(child->pipes[STDERR_FILENO]);
  TaskState* const task = co_await WholeTask();
  co_await propagate(
      gather(feed_child(child->pipes[STDIN_FILENO], input), out.collect(), err.collect()));
  const int returncode = co_await propagate(wait_for_child(child));
  co_await seal(task);
  co_return Subprocess::Output{out.take(), err.take(), returncode};
}

}  // namespace
}  // namespace detail

Subprocess::Subprocess(const std::vector<std::string>& arguments, SubprocessOptions options)
    : child_(std::make_shared<detail::ChildProcess>(arguments, options)) {}

Subprocess::~Subprocess() {
  if (!child_ || child_->parent != getpid()) return;
  // Before the pipes close, or the child would take a cut-off input for a whole one.
  const bool killed = child_->kill_with_descendants();
  for (const Stream& pipe : child_->pipes) pipe.close();
  if (!killed) {
    try {
      // It has become another user's, and ends when it likes.
      std::thread([child = child_] { child->block_and_reap(); }).detach();
      return;
    } catch (const std::system_error&) {
      // Without a thread, this one waits.
    }
  }
  child_->block_and_reap();
}

const std::shared_ptr<detail::ChildProcess>& Subprocess::child() const {
  if (!child_) throw InvalidStateError("weft: the Subprocess has been moved from");
  return child_;
}

const Stream& Subprocess::in() const { return child()->pipes[STDIN_FILENO]; }
const Stream& Subprocess::out() const { return child()->pipes[STDOUT_FILENO]; }
const Stream& Subprocess::err() const { return child()->pipes[STDERR_FILENO]; }

Coro<int> Subprocess::wait() const { return detail::wait_for_child(child()); }

Coro<Subprocess::Output> Subprocess::communicate(std::string input) const {
  return detail::communicate_with(child(), std::move(input));
}

std::optional<int> Subprocess::returncode() const { return child()->returncode(); }

pid_t Subprocess::pid() const { return child()->pid; }

void Subprocess::send_signal(int signal) const {
  if (!child()->signal(signal)) {
    throw std::system_error(errno, std::generic_category(), "weft: cannot signal the child");
  }
}

void Subprocess::terminate() const { send_signal(SIGTERM); }
void Subprocess::kill() const { send_signal(SIGKILL); }

}  // namespace weft
