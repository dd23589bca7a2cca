#include <stdexcept>
#include <weft/loop.hpp>

#include "sched/driven_loop.hpp"
#include "sched/riding_loop.hpp"
#include "task/registry.hpp"
#include "task/shutdown.hpp"

namespace weft {
namespace {

using detail::DrivenLoop;

/// Null if the loop rides a pool.
DrivenLoop* if_driven(const Executor& loop) noexcept {
  return detail::registry_of(loop.scheduler()).host ? nullptr
                                                    : static_cast<DrivenLoop*>(&loop.scheduler());
}

DrivenLoop& driven(const Executor& loop) {
  if (DrivenLoop* const state = if_driven(loop)) return *state;
  throw std::logic_error("weft: a loop that rides a pool runs by itself");
}

/// Drives a loop from wherever the caller is, which may be a task of another executor.
struct Driving {
  explicit Driving(DrivenLoop& loop) : driver(loop) {}

  detail::RunningScope outside_any_task{nullptr, nullptr};
  DrivenLoop::Driver driver;
};

/// Set when its job has run. As in asyncio, a run ends with the iteration that holds the done
/// callbacks of its task.
struct StopSignal : detail::Listener {
  explicit StopSignal(detail::Scheduler& loop) noexcept
      : Listener([](Job& job,
                    detail::Fate /*either*/) noexcept { static_cast<StopSignal&>(job).set = true; },
                 &loop) {}

  bool set = false;
};

void close_driven_loop(DrivenLoop& loop) noexcept {
  Driving driving(loop);
  if (!detail::shutdown_has_begun(loop) && detail::registry_of(loop).try_close())
    return loop.stop();
  const detail::FutureState& closed = detail::shut_down(loop);
  for (TimePoint report_at = TimePoint::clock::now() + detail::kPatience; !closed.published();) {
    driving.driver.wait(report_at);
    driving.driver.iterate();
    if (TimePoint::clock::now() < report_at) continue;
    detail::report_slow_shutdown(loop);
    report_at = kNever;
  }
}

}  // namespace

Loop::Loop(LoopOptions options)
    : Executor(detail::make_executor<DrivenLoop>(options.virtual_time, std::move(options.wake))) {}

Loop::Loop(const Executor& pool)
    : Executor(detail::make_executor<detail::RidingLoop>(pool.scheduler())) {
  pool.scheduler().check_process();
  detail::registry_of(scheduler()).host = pool.scheduler().share();
  if (!detail::registry_of(pool.scheduler()).add_rider(scheduler())) detail::shut_down(scheduler());
}

Loop::~Loop() {
  if (scheduler().orphaned() || detail::registry_of(scheduler()).shutdown->done()) return;
  DrivenLoop* const loop = if_driven(*this);
  if (loop != nullptr && !loop->driven()) {
    close_driven_loop(*loop);
  } else if (detail::thread_state.scheduler == nullptr && loop == nullptr) {
    detail::shut_down_and_wait(scheduler());
  } else {
    detail::shut_down(scheduler());
  }
}

void Loop::check_may_run() const {
  detail::check_may_block("run");
  const DrivenLoop* const loop = if_driven(*this);
  if (loop != nullptr && loop->driven())
    throw std::logic_error("weft: the loop is already running");
}

void Loop::run_until_done(const AnyFuture& future) const {
  const Executor kept = *this;  // One of its own tasks may destroy the Loop.
  DrivenLoop* const loop = if_driven(kept);
  if (loop == nullptr) return future.state().block();
  static_cast<void>(loop->poller());  // If this throws, it must be before `stop` is subscribed.
  Driving driving(*loop);
  StopSignal stop(*loop);
  future.state().subscribe(stop);
  while (!stop.set) {
    driving.driver.wait();
    driving.driver.iterate();
  }
}

std::optional<TimePoint> Loop::run_once() const {
  const Executor kept = *this;
  Driving driving(driven(kept));
  driving.driver.iterate();
  const TimePoint next = driving.driver.next_needed();
  return next != kNever ? std::optional(next) : std::nullopt;
}

int Loop::descriptor() const { return driven(*this).poller().descriptor(); }

Future<> Loop::aclose() const {
  scheduler().check_process();
  if (detail::thread_state.scheduler == &scheduler() && detail::running.strand != nullptr) {
    throw std::logic_error("weft: a task cannot wait for its own loop to close");
  }
  return Future<>(detail::Ref<detail::FutureState>::share(&detail::shut_down(scheduler())));
}

}  // namespace weft
