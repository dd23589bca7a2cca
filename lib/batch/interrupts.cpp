#include "batch/interrupts.hpp"

#include <unistd.h>

#include <csignal>
#include <weft/batch/run.hpp>
#include <weft/weft.hpp>

#include "batch/clock.hpp"

namespace weft::batch {

std::vector<int> heeded(std::vector<int> signals) {
  std::erase_if(signals, [](int signal) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    return action.sa_handler == SIG_IGN;
  });
  return signals;
}

Coro<> die_if_repeated(const SignalSet& signals) {
  constexpr std::chrono::milliseconds kEcho{200};
  const Clock::time_point first = Clock::now();
  for (;;) {
    const int signal = co_await signals.next();
    if (Clock::now() - first > kEcho) die_by(signal);
  }
}

void die_by(int signal) {
  ::signal(signal, SIG_DFL);
  sigset_t only;
  ::sigemptyset(&only);
  ::sigaddset(&only, signal);
  ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  ::raise(signal);
  ::_exit(128 + signal);  // The first process of a container is immune.
}

}  // namespace weft::batch
