#include <pthread.h>
#include <sys/ioctl.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <string>
#include <thread>
#include <weft/detail/task/whole_task.hpp>
#include <weft/propagate.hpp>
#include <weft/readiness.hpp>
#include <weft/signals.hpp>

#include "io/signal_inbox.hpp"

namespace weft {
namespace detail {

/// The handler's view of an inbox. Routes are reused but never freed, so it needs no lock.
struct SignalRoute {
  const pid_t process = getpid();  // The child of a fork() must not write to its parent's pipes.
  SignalRoute* next = nullptr;
  std::atomic<std::uint64_t> signals{0};
  std::atomic<int> handlers_inside{0};
  std::atomic<bool> had_one{false};
  // Written only while `signals` is empty and no handler is inside.
  int pipe = -1;
  bool second_kills = false;
};

namespace {

struct CaughtSignal {
  int inboxes;
  struct sigaction earlier;
};

constinit std::atomic<SignalRoute*> signal_routes{nullptr};
constinit std::mutex signals_mutex;  // For all changes but the handler's.
constinit std::array<CaughtSignal, NSIG> caught_signals{};

constexpr std::uint64_t signal_bit(int signal) noexcept { return std::uint64_t{1} << (signal - 1); }

/// The signal is blocked inside its handler, so it arrives when that returns.
void raise_with(int signal, const struct sigaction& action) noexcept {
  sigaction(signal, &action, nullptr);
  static_cast<void>(raise(signal));
}

void deliver_signal(SignalRoute& route, int signal) noexcept {
  ++route.handlers_inside;
  if ((route.signals & signal_bit(signal)) != 0) {
    if (route.second_kills && route.had_one.exchange(true)) raise_with(signal, {});
    // A full pipe holds thousands that nobody has asked for.
    const auto number = static_cast<unsigned char>(signal);
    [[maybe_unused]] const ssize_t written = write(route.pipe, &number, 1);
  }
  --route.handlers_inside;
}

void on_signal(int signal) noexcept {
  const int saved_errno = errno;
  const pid_t process = getpid();
  bool ours = false;
  bool inherited = false;
  for (SignalRoute* route = signal_routes; route != nullptr; route = route->next) {
    if ((route->signals & signal_bit(signal)) == 0) continue;
    (route->process == process ? ours : inherited) = true;
    if (route->process == process) deliver_signal(*route, signal);
  }
  if (inherited && !ours) raise_with(signal, caught_signals[signal].earlier);
  errno = saved_errno;
}

SignalRoute& free_signal_route() {
  for (SignalRoute* route = signal_routes; route != nullptr; route = route->next) {
    if (route->pipe < 0 && route->process == getpid()) return *route;
  }
  signal_routes = new SignalRoute{.next = signal_routes};
  return *signal_routes;
}

/// A handler that returned from one of these would meet the same fault again.
bool reports_a_fault(int signal) noexcept {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
}

[[noreturn]] void refuse_signal(int signal) {
  throw std::system_error(EINVAL, std::generic_category(),
                          "weft: cannot catch signal " + std::to_string(signal));
}

}  // namespace

SignalInbox::SignalInbox(std::span<const int> signals, OnSecond on_second)
    : pipe_(open_pipe_ends(O_NONBLOCK)) {
  constexpr auto kUnlock = [] { signals_mutex.unlock(); };
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { signals_mutex.lock(); }, kUnlock, kUnlock);
  {
    const std::lock_guard guard(signals_mutex);
    route_ = &free_signal_route();
    route_->pipe = pipe_.writing.get();
    route_->second_kills = on_second == OnSecond::kKill;
    route_->had_one = false;
  }
  try {
    for (const int signal : signals) subscribe(signal);
  } catch (...) {
    unsubscribe();
    throw;
  }
}

void SignalInbox::subscribe(int signal) {
  if (signal < 1 || signal >= NSIG || reports_a_fault(signal)) refuse_signal(signal);
  const std::lock_guard guard(signals_mutex);
  if ((route_->signals.fetch_or(signal_bit(signal)) & signal_bit(signal)) != 0) return;
  CaughtSignal& caught = caught_signals[signal];
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  // Also if it is counted as caught: in the child of a fork(), the handler may have withdrawn.
  if (sigaction(signal, &action, caught.inboxes == 0 ? &caught.earlier : nullptr) != 0) {
    route_->signals &= ~signal_bit(signal);
    refuse_signal(signal);
  }
  ++caught.inboxes;
}

void SignalInbox::unsubscribe() noexcept {
  const std::lock_guard guard(signals_mutex);
  for (int signal = 1; signal < NSIG; ++signal) {
    CaughtSignal& caught = caught_signals[signal];
    if ((route_->signals & signal_bit(signal)) != 0 && --caught.inboxes == 0) {
      sigaction(signal, &caught.earlier, nullptr);
    }
  }
  // Sequentially consistent: a handler either sees no signals here, or is seen to be inside.
  route_->signals = 0;
  while (route_->process == getpid() && route_->handlers_inside != 0) std::this_thread::yield();
  route_->pipe = -1;
}

Coro<int> SignalInbox::next() const {
  TaskState* const task = co_await WholeTask();
  for (;;) {
    std::unique_lock lock(readers_mutex_);
    int waiting = 0;
    if (ioctl(pipe_.reading.get(), FIONREAD, &waiting) == 0 && waiting > 0) {
      co_await seal(task);  // It never suspends.
      unsigned char number = 0;
      checked(read(pipe_.reading.get(), &number, 1), "read");
      co_return number;
    }
    lock.unlock();
    co_await propagate(readable(pipe_.reading.get()));
  }
}

}  // namespace detail

SignalSet::SignalSet(std::span<const int> signals)
    : inbox_(std::make_unique<detail::SignalInbox>(signals,
                                                   detail::SignalInbox::OnSecond::kDeliver)) {}

SignalSet::SignalSet(SignalSet&& other) noexcept = default;
SignalSet& SignalSet::operator=(SignalSet&& other) noexcept = default;
SignalSet::~SignalSet() = default;

Coro<int> SignalSet::next() const {
  if (!inbox_) throw InvalidStateError("weft: the SignalSet has been moved from");
  return inbox_->next();
}

}  // namespace weft
