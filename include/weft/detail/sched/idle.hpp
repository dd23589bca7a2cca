#pragma once

#include <cstdint>
#include <weft/detail/sched/atomic.hpp>
#include <weft/detail/sched/job.hpp>

namespace weft::detail {

/// How a pool's workers go to sleep and are woken, without a fence on the path that adds work.
///
/// Sleepers wait for one bell, and a ring wakes one of them. At most one idle worker is the scout,
/// which keeps looking for work between short naps. The invariant: if a job is queued and a worker
/// is idle, then there is a scout, or the bell is ringing, or whoever queued the job will ring it.
///
/// 1. A worker falls asleep only if there is a scout or a ring; otherwise it becomes the scout.
/// 2. Whoever hears the bell becomes the scout, unless there is one.
/// 3. A scout that finds work rings for a successor, unless no other work can exist.
/// 4. A scout that retires announces it, then looks at every queue once more. Whoever adds work
///    does so first and reads the announcement second. Workers order those two steps with the free
///    half of an asymmetric fence; other threads, with sequentially consistent operations.
///
/// The state passes no data. A change to it is sequentially consistent only where the worker then
/// relies on a look at what was handed in: on waking, napping, retiring and handing over.
class Idle {
 public:
  /// Without `heavy_fence()`, a scout retires only when every other worker sleeps.
  Idle(std::uint32_t workers, bool has_heavy_fence) noexcept
      : workers_(workers), has_heavy_fence_(has_heavy_fence) {}

  /// For a worker that has pushed a job on its own queue: whether to call `claim_bell`.
  [[nodiscard]] bool unattended() const noexcept {
    light_fence();
    return needs_scout(state_.load(kRelaxed));
  }

  /// True if the caller must now ring the bell.
  [[nodiscard]] bool claim_bell() noexcept { return claim_bell_if(needs_scout); }

  /// The same for a job that another thread has handed in, which also cuts a scout's nap short.
  [[nodiscard]] bool claim_bell_for_outsider() noexcept {
    return claim_bell_if([](State state) {
      return needs_scout(state) || (state & (kNapping | kRinging)) == kNapping;
    });
  }

  /// For a busy worker whose poll for I/O took the ring that was meant for a sleeper. True if it
  /// must ring again.
  [[nodiscard]] bool pass_on_bell() noexcept {
    state_.fetch_and(~kRinging, kRelaxed);
    return claim_bell_for_outsider();
  }

  [[nodiscard]] std::uint32_t sleepers() const noexcept {
    return state_.load(kRelaxed) & kSleepers;
  }
  [[nodiscard]] bool others_asleep() const noexcept { return alone(state_.load(kRelaxed)); }

  /// Searches, naps and sleeps until there is a job; null once the pool stops. `Host` has:
  ///
  ///     Job* search();          // takes a job from anywhere; may decline to steal one
  ///     bool stopping();
  ///     bool quiet();           // others have shown no sign of work for some naps
  ///     bool work_anywhere();   // any queue holds a job
  ///     bool work_handed_in();  // the queue for other threads does; sequentially consistent
  ///     bool work_left_here();  // this worker's own queue does
  ///     bool nap(), sleep();    // true if the bell ended it
  ///     void ring();
  template <class Host>
  [[nodiscard]] Job* wait_for_work(Host& host) noexcept {
    for (bool scout = false;;) {
      if (Job* const job = host.search()) {
        if (scout) hand_over(host);
        return job;
      }
      if (host.stopping()) return nullptr;
      if (!scout && !fall_asleep_or_scout()) {
        scout = wake_up(host.sleep());
      } else if (const State before = try_retire(has_heavy_fence_ && host.quiet())) {
        if (!alone(before)) heavy_fence();
        scout = wake_up(!host.work_anywhere() && host.sleep());
      } else {
        scout = true;
        state_.fetch_or(kNapping, kSeqCst);
        const bool heard_bell = !host.work_handed_in() && host.nap();
        state_.fetch_and(~(kNapping | (heard_bell ? kRinging : 0)), kRelaxed);
      }
    }
  }

 private:
  using State = std::uint32_t;
  static constexpr State kSleepers = (1U << 24) - 1;  // A count, which leaves out the scout.
  static constexpr State kScout = 1U << 24;
  static constexpr State kNapping = 1U << 25;
  static constexpr State kRinging = 1U << 26;

  static bool needs_scout(State state) noexcept { return state - 1 < kSleepers; }
  [[nodiscard]] bool alone(State state) const noexcept {
    return (state & kSleepers) == workers_ - 1;
  }

  template <class Condition>
  bool claim_bell_if(Condition needed) noexcept {
    for (State state = state_.load(kSeqCst); needed(state);) {
      if (state_.compare_exchange_weak(state, state | kRinging, kRelaxed)) return true;
    }
    return false;
  }

  /// Rule 1. True if the caller is now the scout.
  bool fall_asleep_or_scout() noexcept {
    for (State state = state_.load(kRelaxed);;) {
      const bool scout = (state & (kScout | kRinging)) == 0;
      if (state_.compare_exchange_weak(state, state + (scout ? kScout : 1), kRelaxed)) return scout;
    }
  }

  /// Rule 2, applied to every wake-up, so that the jobs that a timer or I/O makes ready ring
  /// no bell. True if the caller is now the scout.
  bool wake_up(bool heard_bell) noexcept {
    const State keep = heard_bell ? ~kRinging : ~State{0};
    State state = state_.load(kRelaxed);
    while (!state_.compare_exchange_weak(state, ((state - 1) | kScout) & keep, kSeqCst)) {
    }
    return (state & kScout) == 0;
  }

  /// Rule 3.
  template <class Host>
  void hand_over(Host& host) noexcept {
    const State before = state_.fetch_and(~kScout, kSeqCst);
    if (alone(before) && !host.work_left_here() && !host.work_handed_in()) return;
    if (claim_bell()) host.ring();
  }

  /// Rule 4: turns the scout into a sleeper and gives the state before, or 0 if it must stay.
  State try_retire(bool even_if_others_are_awake) noexcept {
    for (State state = state_.load(kRelaxed); even_if_others_are_awake || alone(state);) {
      if (state_.compare_exchange_weak(state, state - kScout + 1, kSeqCst)) return state;
    }
    return 0;
  }

  Atomic<State> state_{0};
  std::uint32_t workers_;
  bool has_heavy_fence_;
};

}  // namespace weft::detail
