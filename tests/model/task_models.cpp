// A task that waits, yields and finishes, while others wake, cancel, inspect and release it. The
// steps follow lib/task/task_state.cpp and task_cancel.cpp; whoever posts a turn runs it.

#include <array>
#include <weft/detail/sched/ref.hpp>
#include <weft/detail/task/task_word.hpp>

#include "model/checks.hpp"

namespace weft::model {
namespace {

using detail::TaskWord;

class Cancelling final : public Model {
 public:
  explicit Cancelling(bool two_cancellers) : two_cancellers_(two_cancellers) {}

  void run(unsigned thread) override {
    if (thread == 0) return take_turn();
    if (thread == 1) {
      first_turn_ended_.wait();
      if (choose(8) == 0 && word_.seal_unless_cancelled()) sealed_ = true;
      if (end_wait()) take_turn();
      return;
    }
    for (unsigned steps = choose(16); steps > 0; --steps) yield();
    if (thread == 2 || two_cancellers_) {
      cancel(cancellers_[thread - 2]);
    } else {
      inspect();
    }
    release();
  }

  void verify() override {
    require(finishes_ == 1 && memory_.read() == 1, "the task finishes, and is destroyed, once");
    require(word_.requests() == accepted_, "each accepted cancel is counted");
    require(cancelled_ == (accepted_ > 0), "a cancel arrives exactly if it was accepted");
  }

 private:
  struct Canceller {
    Plain reason;
    bool recorded = false;
  };

  void take_turn() {
    use_memory();
    const TaskWord::OnTurn turn = word_.begin_turn(parks_.read() != 0);
    if (turn == TaskWord::OnTurn::kDeferred) return;
    if (turn == TaskWord::OnTurn::kRunCancelled) take_cancel();
    frames_.increment();
    if (choose(4) == 0 && word_.take_pending()) take_cancel();
    const std::uint64_t turns = frames_.read();
    if (turns == last_turn_) return finish();
    parks_.write(turns == 1 ? 1 : 0);
    return turns == 1 ? park() : take_turn();
  }

  void park() {
    waiting_.store(true, detail::kRelease);
    first_turn_ended_.raise();
    use_memory();
    switch (word_.park()) {
      case TaskWord::OnPark::kSleep:
        break;
      case TaskWord::OnPark::kRequeue:
        take_turn();
        break;
      case TaskWord::OnPark::kForwardCancel:
        read_reasons();
        forward();
    }
  }

  void finish() {
    if (choose(4) == 0) {
      if (word_.seal()) take_cancel();
      sealed_ = true;
    }
    if (word_.close()) take_cancel();
    ++finishes_;
    release();
  }

  bool end_wait() { return waiting_.exchange(false, detail::kAcquire); }

  void cancel(Canceller& canceller) {
    switch (word_.request_cancel([&] { canceller.reason.write(1); })) {
      case TaskWord::OnRequest::kRefused:
        require(finishes_ == 1 || sealed_, "only a task that is finished or sealed refuses");
        return;
      case TaskWord::OnRequest::kRecorded:
        ++accepted_;
        canceller.recorded = true;
        return;
      case TaskWord::OnRequest::kForward:
        ++accepted_;
        forward();
    }
  }

  void forward() {
    require(frames_.read() == 1, "a pinned task stays in its wait");
    const bool interrupted = end_wait();
    if (interrupted) {
      cancelled_ = true;
      take_turn();
    }
    require(frames_.read() == 1, "a pinned task stays in its wait");
    unpin(!interrupted);
  }

  void inspect() {
    if (word_.pin()) require(frames_.read() == 1, "a pinned task stays in its wait");
    unpin(false);
  }

  void unpin(bool declined) {
    use_memory();
    if (word_.unpin(declined) == TaskWord::OnUnpin::kRequeue) take_turn();
  }

  void read_reasons() const {
    for (const Canceller& canceller : cancellers_) {
      if (canceller.recorded) canceller.reason.read();
    }
  }

  void take_cancel() {
    read_reasons();
    cancelled_ = true;
  }

  void use_memory() const { require(memory_.read() == 0, "the task is still there"); }

  void release() {
    use_memory();
    if (references_.decrement()) memory_.increment();
  }

  const bool two_cancellers_;
  const unsigned last_turn_ = 2 + choose(2);
  TaskWord word_;
  detail::RefCount references_{3};
  detail::Atomic<bool> waiting_;
  Plain memory_;  // Written only by the task's destruction.
  Plain frames_;  // Counts the turns.
  Plain parks_;
  std::array<Canceller, 2> cancellers_;
  Signal first_turn_ended_;
  unsigned accepted_ = 0;
  unsigned finishes_ = 0;
  bool sealed_ = false;
  bool cancelled_ = false;
};

}  // namespace

std::vector<Check> task_checks() {
  return {Check::of<Cancelling, false>("ACancelIsNotLostToAWakeUpOrADump", 40'000),
          Check::of<Cancelling, true>("ACancelIsNotLostToAnother", 40'000)};
}

}  // namespace weft::model
