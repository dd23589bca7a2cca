// A worker while it has no work: the host of the protocol in idle.hpp.

#include <algorithm>

#include "sched/depot.hpp"
#include "sched/linger.hpp"
#include "sched/worker.hpp"
#include "sched/worker_pool.hpp"

namespace weft::detail {
namespace {

using namespace std::chrono_literals;

/// A worker that has just run out of jobs looks this often before it rests; a scout, after each
/// nap, only the two times that a thief needs.
constexpr unsigned kEagerLooks = 16;
constexpr unsigned kScoutLooks = 2;

/// Naps double in length this many times. Two of the longest stay under a millisecond.
constexpr auto kFirstNap = 50us;
constexpr unsigned kNapDoublings = 3;

constexpr unsigned kQuietNapsBeforeSleep = 4;

constexpr unsigned kIoStreakBeforeMuting = 2;

}  // namespace

Job* Worker::search() noexcept {
  handle(events_);
  events_.bell = events_.alarm = false;
  events_.io_count = 0;
  if (timers.next_deadline() != kNever) run_timers(timers, pool.now());
  for (unsigned looks = naps_ == 0 ? kEagerLooks : kScoutLooks;;) {
    if (Job* const job = take_own_or_handed_in()) return job;
    if (idle_.others_asleep()) return wait_for_more_from_outside();
    if (Job* const job = thief_.look(pool.team())) return job;
    if (thief_.saw_activity()) quiet_naps_ = 0;
    if (--looks == 0) return nullptr;
    thief_.pause();
  }
}

Job* Worker::take_own_or_handed_in() noexcept {
  if (Job* const job = forks.empty() ? ready.pop() : forks.pop()) return job;
  Job* const oldest = pool.inbox().take_all();
  if (oldest == nullptr) return nullptr;
  fed_from_outside_ = true;
  if (oldest->next == nullptr) return oldest;
  offer_all(ready, oldest->next);
  if (idle_.claim_bell_for_outsider()) ring();
  return oldest;
}

Job* Worker::wait_for_more_from_outside() noexcept {
  if (!std::exchange(fed_from_outside_, false) || pool.poller().has_client()) return nullptr;
  linger([this] { return work_handed_in(); });
  return take_own_or_handed_in();
}

// A worker that finds I/O whenever it runs out of jobs needs no help with it, and to wake a sleeper
// for each event costs more than the event. So it mutes the poller. I/O is then like a queued job:
// there is a scout, which unmutes if nobody polls during its nap, and nobody sleeps without
// unmuting.
Job* Worker::take_fresh_io() noexcept {
  if (!forks.empty() || work_handed_in()) return nullptr;
  Poller& poller = pool.poller();
  poller.poll_io(events_);
  poller.dispatch(events_);
  io_streak_ = std::exchange(events_.io_count, 0) > 0 ? io_streak_ + 1 : 0;
  Job* const job = ready.pop();
  if (job == nullptr) {
    poller.mute(false);
  } else if (io_streak_ >= kIoStreakBeforeMuting && !poller.muted()) {
    poller.mute(true);
    // Second, so that a scout that retires either sees the muting, or is called back.
    if (idle_.claim_bell()) ring();
  }
  return job;
}

bool Worker::stopping() const noexcept { return pool.stopping() && !work_handed_in(); }

bool Worker::quiet() const noexcept { return quiet_naps_ >= kQuietNapsBeforeSleep; }

bool Worker::work_anywhere() const noexcept {
  return work_handed_in() || std::ranges::any_of(pool.team(), [](const auto& worker) {
           return !worker->ready.empty() || !worker->forks.empty() || !worker->parts.empty();
         });
}

bool Worker::work_handed_in() const noexcept { return !pool.inbox().empty(); }

bool Worker::nap() noexcept {
  Poller& poller = pool.poller();
  const unsigned polls = poller.muted_polls();
  poller.wait(events_, pool.now() + kFirstNap * (1U << std::min(naps_, kNapDoublings)));
  if (poller.muted() && poller.muted_polls() == polls) poller.mute(false);
  ++naps_;
  ++quiet_naps_;
  return events_.bell;
}

bool Worker::sleep() noexcept {
  tallies.sleeps.add();
  pool.poller().mute(false);
  while (!events_.any()) pool.poller().wait(events_, tend_depot());
  naps_ = quiet_naps_ = 0;
  thread_state.budget = allowance_ = 1;  // The next jobs may be nothing like the last.
  return events_.bell;
}

void Worker::ring() noexcept {
  tallies.wake_ups.add();
  pool.poller().ring();
}

void WorkerQueues::help_with_parts(const Atomic<bool>& done) noexcept {
  auto& self = static_cast<Worker&>(*this);
  constexpr unsigned kLooksBeforeNapping = 200;
  for (unsigned looks = 0; !done.load(kAcquire);) {
    if (Job* const part = stack_is_deep() ? nullptr : self.thief_.look_for_part(self.pool.team())) {
      part->run();
      looks = 0;
    } else if (++looks < kLooksBeforeNapping) {
      back_off(looks);
    } else {
      self.do_chores();
      std::this_thread::sleep_for(kFirstNap);
    }
  }
}

}  // namespace weft::detail
