// What lets one thread in at a time: a loop's hand-over, the spin lock and the gate.

#include <array>
#include <weft/detail/sched/serial_queue.hpp>
#include <weft/detail/sched/spin_lock.hpp>

#include "model/checks.hpp"
#include "sched/gate.hpp"

namespace weft::model {
namespace {

using detail::SerialQueue;

/// Each thread hands in two jobs, and carries the loop if it wakes it. One job may close the loop.
class Carrying final : public Model {
 public:
  void run(unsigned thread) override {
    for (Call& call : calls_[thread]) {
      if (choose(4) == 0 && queue_.stop_resting()) carry();
      call.state.write(kHandedIn);
      switch (queue_.hand_in(call)) {
        case SerialQueue::OnPush::kQueued:
          break;
        case SerialQueue::OnPush::kWake:
          carry();
          break;
        case SerialQueue::OnPush::kRefused:
          require(closed_, "only a closed loop refuses");
          call.state.write(kEnded);
      }
    }
  }

  void verify() override {
    for (const auto& calls : calls_) {
      for (const Call& call : calls) require(call.state.read() == kEnded, "no job is left behind");
    }
  }

 private:
  enum : std::uint8_t { kHandedIn = 1, kEnded };

  struct Call : detail::Job {
    Call() : Job(nullptr) {}

    Plain state;
    bool ran = false;
  };

  void carry() {
    do {
      loop_state_.increment();
      queue_.collect();
      if (choose(16) == 0) {
        queue_.close();
        closed_ = true;
      }
      detail::for_each_job(queue_.take_all(), [this](detail::Job& job) { execute(job); });
    } while (!closed_ && !queue_.rest());
  }

  void execute(detail::Job& job) {
    auto& call = static_cast<Call&>(job);
    require(call.state.read() == kHandedIn, "each job runs once");
    call.state.write(kEnded);
    call.ran = true;
    loop_state_.increment();
    for (const auto& calls : calls_) require(calls[0].ran || !calls[1].ran, "order is kept");
  }

  SerialQueue queue_;
  Plain loop_state_;
  std::array<std::array<Call, 2>, kThreads> calls_;
  bool closed_ = false;
};

class Locking final : public Model {
 public:
  void run(unsigned /*thread*/) override {
    lock_.lock();
    count_.increment();
    lock_.unlock();
  }
  void verify() override { require(count_.read() == kThreads, "no update is lost"); }

 private:
  detail::SpinLock lock_;
  Plain count_;
};

class Closing final : public Model {
 public:
  void run(unsigned thread) override {
    if (thread == 0) {
      gate_.close();
      scheduler_.write(1);
      return;
    }
    bool ran = false;
    const bool passed = gate_.pass([&] {
      yield();
      require(scheduler_.read() == 0, "the scheduler is still there");
      ran = true;
    });
    require(passed == ran, "the gate says whether it let the action in");
  }

 private:
  detail::Gate gate_;
  Plain scheduler_;
};

}  // namespace

std::vector<Check> exclusion_checks() {
  return {Check::of<Carrying>("ALoopHasOneCarrierAndLosesNoJob", 30'000),
          Check::of<Locking>("TheSpinLockExcludes", 10'000),
          Check::of<Closing>("TheGateClosesBehindTheLastPasser", 10'000)};
}

}  // namespace weft::model
