// Sleeping and waking. A lost wake-up shows as a deadlock.

#include <array>
#include <weft/detail/sched/idle.hpp>

#include "model/checks.hpp"

namespace weft::model {
namespace {

using detail::Atomic;
using detail::Job;

/// Where the second of two jobs comes from. The first is always handed in.
enum class Second : std::uint8_t {
  kPushed,
  kHandedIn,
  kHandedInDuringEndlessNaps,  // So an outsider must cut each nap short.
};

/// The first job may block its worker until the second has run.
class Sleeping final : public Model {
 public:
  Sleeping(Second second, bool has_heavy_fence)
      : second_(second), idle_(workers_, has_heavy_fence) {}

  void run(unsigned thread) override {
    if (thread < workers_) {
      Host host{*this, thread};
      while (const Job* const job = idle_.wait_for_work(host)) execute(*job, thread);
    } else if (thread == kThreads - 1) {
      hand_in();
      if (second_ != Second::kPushed) hand_in();
    }
  }

  void verify() override { require(finished_ == 2, "each job runs once"); }

 private:
  /// Follows lib/sched/idle_worker.cpp.
  struct Host {
    Job* search() {
      if (work_left_here() && pool.take_pushed(self)) return &pool.jobs_[1];
      if (work_handed_in() && pool.taken_ < pool.handed_in_) {
        Job& job = pool.jobs_[pool.taken_++];
        pool.handed_in_count_.fetch_sub(1, detail::kRelaxed);
        if (work_handed_in() && pool.idle_.claim_bell_for_outsider()) ring();
        return &job;
      }
      if (pool.idle_.others_asleep() || choose(2) == 0) return nullptr;
      for (unsigned victim = 0; victim < pool.workers_; ++victim) {
        if (pool.has_pushed(victim) && pool.take_pushed(victim)) return &pool.jobs_[1];
      }
      return nullptr;
    }

    bool work_anywhere() const {
      for (unsigned worker = 0; worker < pool.workers_; ++worker) {
        if (pool.has_pushed(worker)) return true;
      }
      return work_handed_in();
    }

    bool nap() {
      if (pool.second_ == Second::kHandedInDuringEndlessNaps) return sleep();
      if (choose(4) == 0) yield();
      return !stopping() && pool.bell_.take();
    }

    bool sleep() {
      // A timer or I/O may end a sleep too.
      if (pool.early_wake_ups_ > 0 && choose(4) == 0) {
        --pool.early_wake_ups_;
        return false;
      }
      pool.bell_.wait();
      return stopping() || pool.bell_.take();
    }

    bool stopping() const { return pool.finished_ == 2; }
    static bool quiet() { return choose(2) == 0; }
    bool work_handed_in() const { return pool.handed_in_count_.load(detail::kSeqCst) > 0; }
    bool work_left_here() const { return pool.has_pushed(self); }
    void ring() { pool.bell_.raise(); }

    Sleeping& pool;
    unsigned self;
  };

  bool has_pushed(unsigned worker) const { return pushed_[worker].load(detail::kRelaxed); }
  bool take_pushed(unsigned worker) { return pushed_[worker].exchange(false, detail::kRelaxed); }

  static void dawdle() {
    for (unsigned steps = choose(2) * choose(40); steps > 0; --steps) yield();
  }

  void hand_in() {
    dawdle();
    ++handed_in_;
    handed_in_count_.fetch_add(1, detail::kSeqCst);
    if (idle_.claim_bell_for_outsider()) bell_.raise();
  }

  void execute(const Job& job, unsigned worker) {
    // A busy worker's poll for I/O.
    if (choose(4) == 0 && bell_.take() && idle_.pass_on_bell()) bell_.raise();
    if (&job == &jobs_[1]) {
      second_ran_.raise();
    } else {
      if (second_ == Second::kPushed) {
        dawdle();
        pushed_[worker].store(true, detail::kRelease);
        if (idle_.unattended() && idle_.claim_bell()) bell_.raise();
      }
      if (choose(4) != 0) second_ran_.wait();
    }
    if (++finished_ == 2) bell_.raise();
  }

  const Second second_;
  const unsigned workers_ = 2 + choose(2);
  detail::Idle idle_;
  std::array<Job, 2> jobs_{Job(nullptr), Job(nullptr)};
  std::array<Atomic<bool>, kThreads - 1> pushed_;
  Atomic<int> handed_in_count_;
  unsigned handed_in_ = 0;
  unsigned taken_ = 0;
  unsigned finished_ = 0;
  unsigned early_wake_ups_ = choose(3);
  Signal bell_;
  Signal second_ran_;
};

}  // namespace

std::vector<Check> idle_checks() {
  constexpr auto kNaps = Second::kHandedInDuringEndlessNaps;
  return {
      Check::of<Sleeping, Second::kPushed, true>("APushedJobIsNotStranded", 30'000),
      Check::of<Sleeping, Second::kPushed, false>("APushedJobIsNotStrandedWithoutTheFence", 15'000),
      Check::of<Sleeping, Second::kHandedIn, true>("AnOutsiderWakesAWorker", 30'000),
      Check::of<Sleeping, Second::kHandedIn, false>("AnOutsiderWakesAWorkerWithoutTheFence",
                                                    15'000),
      Check::of<Sleeping, kNaps, true>("AnOutsiderCutsANapShort", 30'000),
  };
}

}  // namespace weft::model
