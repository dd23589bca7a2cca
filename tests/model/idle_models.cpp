// Sleeping and waking. A lost wake-up shows as a deadlock.

#include <array>
#include <weft/detail/sched/idle.hpp>

#include "model/checks.hpp"
#include "sched/inbox.hpp"

namespace weft::model {
namespace {

using detail::Atomic;
using detail::Job;

/// Where the second of two jobs comes from. The first is always handed in.
enum class Second : std::uint8_t {
  kPushed,
  kHandedIn,
  kHandedInDuringEndlessNaps,  // Until it is in a worker's queue. So an outsider must cut them
                               // short.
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
      hand_in(0);
      if (second_ != Second::kPushed) hand_in(1);
    }
  }

  void verify() override { require(finished_ == 2, "each job runs once"); }

 private:
  /// Follows lib/sched/idle_worker.cpp.
  struct Host {
    Job* search() {
      if (work_left_here() && pool.take_pushed(self)) return &pool.jobs_[1];
      if (Job* const oldest = pool.inbox_.take_all()) {
        pool.contents_[oldest - pool.jobs_.data()].read();
        if (oldest->next == nullptr) return oldest;
        pool.push_second(self);
        if (pool.idle_.claim_bell_for_outsider()) ring();
        return oldest;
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
      if (pool.second_ == Second::kHandedInDuringEndlessNaps && !pool.second_pushed_) {
        return sleep(pool.second_pushed_);
      }
      if (choose(4) == 0) yield();
      return !stopping() && pool.bell_.take();
    }

    bool sleep(const bool& time_is_up = false) {
      // A timer or I/O may end a sleep too.
      if (pool.early_wake_ups_ > 0 && choose(4) == 0) {
        --pool.early_wake_ups_;
        return false;
      }
      pool.bell_.wait(time_is_up);
      return stopping() || pool.bell_.take();
    }

    bool stopping() const { return pool.finished_ == 2; }
    static bool quiet() { return choose(2) == 0; }
    bool work_handed_in() const { return !pool.inbox_.empty(); }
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

  void hand_in(unsigned index) {
    dawdle();
    contents_[index].write(1);
    inbox_.push(jobs_[index]);
    if (!idle_.claim_bell_for_outsider()) return;
    for (unsigned rings = 1 + choose(2); rings > 0; --rings) bell_.raise();
  }

  void push_second(unsigned worker) {
    second_pushed_ = true;
    bell_.stir();
    pushed_[worker].store(true, detail::kRelease);
    if (idle_.unattended() && idle_.claim_bell()) bell_.raise();
  }

  void execute(const Job& job, unsigned worker) {
    // A busy worker's poll for I/O.
    if (choose(4) == 0 && bell_.take() && idle_.pass_on_bell()) bell_.raise();
    if (&job == &jobs_[1]) {
      second_ran_.raise();
    } else {
      if (second_ == Second::kPushed) {
        dawdle();
        push_second(worker);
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
  detail::Inbox inbox_;
  std::array<Plain, 2> contents_;
  bool second_pushed_ = false;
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
