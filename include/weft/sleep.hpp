#pragma once

#include <weft/coro.hpp>
#include <weft/detail/sched/timer.hpp>
#include <weft/time.hpp>

namespace weft {
namespace detail {

class YieldOperation;
class SleepOperation;

struct [[nodiscard("this does nothing until it is awaited")]] Yield {
  using Operation = YieldOperation;
};

struct [[nodiscard("this does nothing until it is awaited")]] Sleep {
  using Operation = SleepOperation;
  Delay delay;
};

class YieldOperation final : public Wait {
 public:
  using Value = void;

  explicit YieldOperation(Yield /*description*/) noexcept {}
  bool start(Resumer next) noexcept { return suspend(next, true); }

 private:
  bool enlist(TaskState& /*task*/) noexcept override { return false; }
};

class SleepOperation final : public Wait, Timer {
 public:
  using Value = void;

  explicit SleepOperation(Sleep sleep) noexcept
      : Timer(&on_deadline, Kind::kBrief), delay_(sleep.delay) {}
  bool start(Resumer next) noexcept { return suspend(next); }

 private:
  static void on_deadline(Job& job, Fate fate) noexcept;
  bool enlist(TaskState& task) noexcept override;
  bool interrupt(const Failure& reason) noexcept override;
  [[nodiscard]] Blocker blocker() const noexcept override;

  Atomic<bool> ended_{false};
  union {
    Delay delay_;      // Until `enlist`.
    TaskState* task_;  // From then on.
  };
};

}  // namespace detail

/// Goes to the back of the ready queue, so that others run.
///
/// Cancellation: is raised when the task's turn comes again.
inline detail::Yield yield_now() noexcept { return {}; }

/// Suspends for at least `delay` on the executor's clock. Zero or less is `yield_now()`.
///
/// Cancellation: ends the sleep at once.
inline detail::Sleep sleep(Delay delay) noexcept { return {delay}; }

}  // namespace weft
