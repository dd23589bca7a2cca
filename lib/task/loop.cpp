#include <stdexcept>
#include <thread>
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

/// Whether a loop rides, in the end, one that nobody is driving, so that waiting would never end.
bool rides_a_standstill(const Executor& loop) noexcept {
  const detail::Scheduler* root = &loop.scheduler();
  while (const auto& host = detail::registry_of(*root).host) root = &host->scheduler;
  return root != &loop.scheduler() && root->serial() &&
         !static_cast<const DrivenLoop*>(root)->driven();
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

void close_driven_loop(DrivenLoop& loop) {
  Driving driving(loop);
  if (!detail::shutdown_has_begun(loop) && detail::registry_of(loop).try_close()) {
    return loop.stop();
  }
  const detail::FutureState& closed = detail::shut_down(loop);
  for (TimePoint report_at = TimePoint::clock::now() + detail::kPatience; !closed.published();) {
    driving.driver.wait(report_at);
    driving.driver.iterate();
    if (TimePoint::clock::now() < report_at) continue;
    detail::report_slow_shutdown(loop);
    report_at = kNever;
  }
}

/// For a loop that is closing, and that nobody else would drive to its end.
void finish_closing(const Executor& loop) noexcept {
  try {
    close_driven_loop(driven(loop));
  } catch (const std::logic_error&) {
    // Another thread has begun to drive it, and will finish.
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
    finish_closing(*this);
  } else if (detail::thread_state.scheduler == nullptr && !rides_a_standstill(*this) &&
             (loop == nullptr || detail::shutdown_has_begun(*loop))) {
    detail::shut_down_and_wait(scheduler());
  } else {
    if (loop != nullptr) loop->abandoned.store(true);
    detail::shut_down(scheduler());
  }
}

void Loop::check_may_run() const {
  detail::check_may_block("run");
  if (rides_a_standstill(*this)) {
    throw std::logic_error("weft: the loop rides one that is not running");
  }
  const DrivenLoop* const loop = if_driven(*this);
  if (loop != nullptr && loop->driven()) {
    throw std::logic_error("weft: the loop is already running");
  }
}

void Loop::run_until_done(const AnyFuture& future) const {
  const Executor kept = *this;  // One of its own tasks may destroy the Loop.
  DrivenLoop* const loop = if_driven(kept);
  if (loop == nullptr) return future.state().block();
  {
    Driving driving(*loop);
    StopSignal stop(*loop);
    future.state().subscribe(stop);
    while (!stop.set) {
      driving.driver.wait();
      driving.driver.iterate();
    }
  }
  if (detail::shutdown_has_begun(*loop)) finish_closing(kept);
}

std::optional<TimePoint> Loop::run_once() const {
  const Executor kept = *this;
  DrivenLoop& loop = driven(kept);
  loop.hosted.store(true, detail::kRelaxed);
  TimePoint next = kNever;
  {
    Driving driving(loop);
    driving.driver.iterate();
    next = driving.driver.next_needed();
  }
  if (loop.abandoned.load()) {
    finish_closing(kept);
    return std::nullopt;
  }
  return next != kNever ? std::optional(next) : std::nullopt;
}

int Loop::descriptor() const { return driven(*this).poller().descriptor(); }

Future<> Loop::aclose() const {
  scheduler().check_process();
  if (detail::thread_state.scheduler == &scheduler() && detail::running.strand != nullptr) {
    throw std::logic_error("weft: a task cannot wait for its own loop to close");
  }
  Future<> closed(detail::Ref<detail::FutureState>::share(&detail::shut_down(scheduler())));
  const DrivenLoop* const loop = if_driven(*this);
  if (loop != nullptr && !closed.done() && !loop->driven() && !loop->hosted.load()) {
    std::thread(finish_closing, Executor(*this)).detach();
  }
  return closed;
}

}  // namespace weft
