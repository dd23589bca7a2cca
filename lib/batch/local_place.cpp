#include "batch/local_place.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <system_error>
#include <weft/weft.hpp>

#include "batch/interrupts.hpp"
#include "batch/machine.hpp"

namespace weft::batch {
namespace {

// Raises the soft limit on open files, and gives the limits as they were before any run did so.
rlimit original_file_limit() {
  static std::atomic<rlim_t> original_soft = RLIM_INFINITY;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_cur < limit.rlim_max) {
    original_soft = std::exchange(limit.rlim_cur, limit.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }
  return {std::min<rlim_t>(original_soft, limit.rlim_max), limit.rlim_max};
}

}  // namespace

LocalPlace::LocalPlace(const Options& options, int lease)
    : settings_{.kill_after = length_of(options.kill_after),
                .script_shell = options.script_shell,
                .open_files = original_file_limit().rlim_cur,
                .lease = lease,
                .terminal = options.terminal,
                .out = options.out,
                .err = options.err} {}

LocalPlace::~LocalPlace() {
  for (const auto& keeper : idle_) keeper->hang_up();
}

std::uint32_t LocalPlace::most_slots() {
  constexpr rlim_t kForTheRun = 40;
  constexpr rlim_t kPerSlot = KeeperLink::kDescriptors + 3;  // And the files that output goes to.
  const rlim_t limit = std::max(original_file_limit().rlim_max, kForTheRun + kPerSlot);
  return static_cast<std::uint32_t>(std::min<rlim_t>((limit - kForTheRun) / kPerSlot, 1 << 20));
}

Coro<Fate> LocalPlace::run(Attempt& attempt) {
  Fate fate;
  try {
    if (idle_.empty()) idle_.push_front(std::make_unique<KeeperLink>(settings_, conduit_));
  } catch (const std::system_error& shortage) {
    fate.kind = Fate::Kind::kBusy;
    fate.ending.problem = shortage.what();
    co_return fate;
  }
  const auto keeper = idle_.begin();
  busy_.splice(busy_.begin(), idle_, keeper);
  fate = co_await (*keeper)->run(attempt);
  if ((*keeper)->reusable()) {
    idle_.splice(idle_.begin(), busy_, keeper);
  } else {
    busy_.erase(keeper);
  }
  co_return fate;
}

void LocalPlace::signal_commands(int signal) const {
  for (const auto& keeper : busy_) keeper->signal_command(signal);
}

Coro<> LocalMachine::serve(Roster& roster) {
  const std::uint32_t most = LocalPlace::most_slots();
  if (options_.slots > most) {
    roster.warn("the limit on open files allows only " + std::to_string(most) + " jobs at once");
  }
  LocalPlace place(options_, roster.lease());
  roster.add(place,
             {.slots = std::min(options_.slots != 0 ? options_.slots : kSlotsWithoutLimit, most),
              .memory = options_.memory != 0 ? options_.memory : total_memory()});
  roster.close();
  const bool may_be_suspended = !heeded({SIGTSTP}).empty();
  if (options_.cancel_on_signal && !options_.terminal && may_be_suspended) {
    co_await propagate(follow_suspensions(place));
  }
  co_await propagate(sleep(std::nullopt));
}

// The terminal cannot reach the jobs, which are in other sessions.
Coro<> LocalMachine::follow_suspensions(const LocalPlace& place) {
  for (;;) {
    {
      const SignalSet request{SIGTSTP};
      co_await propagate(request.next());
    }
    const PauseClock::Scope paused(&suspended_);
    // Twice, for those that were being started during the first pass.
    place.signal_commands(SIGSTOP);
    place.signal_commands(SIGSTOP);
    ::raise(SIGTSTP);
    place.signal_commands(SIGCONT);
  }
}

}  // namespace weft::batch
