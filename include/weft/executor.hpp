#pragma once

#include <exception>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>
#include <weft/handle.hpp>
#include <weft/task.hpp>
#include <weft/time.hpp>

namespace weft {

/// Something that went wrong with nobody to throw it to.
struct ExceptionReport {
  /// What happened, in a line that names the task.
  std::string message;
  /// Null for a warning, such as that of a shutdown that drags.
  std::exception_ptr exception;
  /// Empty if no one task is concerned.
  std::string task_name;
};

/// A copyable handle to a `Pool` or a `Loop`, for any thread. It may outlive them: tasks are then
/// born cancelled, and callbacks are destroyed unrun.
class Executor {
 public:
  Executor(const Executor&) = default;
  Executor& operator=(const Executor&) = default;
  ~Executor() = default;

  friend bool operator==(const Executor& a, const Executor& b) noexcept {
    return &a.scheduler() == &b.scheduler();
  }

  /// Starts a task here; see `weft::create_task`.
  template <class A>
  auto create_task(A&& coro, TaskOptions options = {}) const {
    return detail::start_task(scheduler(), detail::own_as_coro(std::forward<A>(coro)), options);
  }

  /// Has `callback()` run here, never inline, in a copy of the current context. A loop keeps the
  /// order of each calling thread. An exception goes to the exception handler.
  template <class F>
  [[gnu::always_inline]] Handle call_soon(F&& callback) const {
    detail::Scheduler& target = checked_scheduler();
    auto* const job =
        new detail::CallbackWith<detail::SoonCallback, std::decay_t<F>>(std::forward<F>(callback));
    if (target.accepting()) [[likely]] {
      target.post(*job);
    } else {
      job->discard();
    }
    return Handle(job);
  }

  /// `call_soon`, under the name that suits a pool, which promises no order.
  template <class F>
  Handle post(F&& callback) const {
    return call_soon(std::forward<F>(callback));
  }

  /// On a loop, callbacks with one deadline run in the order in which they were scheduled.
  template <class F>
  Handle call_at(TimePoint when, F&& callback) const {
    detail::Scheduler& target = checked_scheduler();
    auto* const timer = new detail::CallbackWith<detail::TimedCallback, std::decay_t<F>>(
        std::forward<F>(callback), target);
    timer->deadline = when;
    target.arm(*timer);
    return Handle(timer);
  }

  template <class F>
  Handle call_later(Delay delay, F&& callback) const {
    return call_at(delay.after(now()), std::forward<F>(callback));
  }

  [[nodiscard]] TimePoint now() const noexcept { return scheduler().now(); }

  /// Replaces the handler that prints each report to stderr; null restores it. It may be called on
  /// any thread, and on several at once.
  void set_exception_handler(std::function<void(const ExceptionReport&)> handler) const;

  // For weft's own layers.
  explicit Executor(detail::SchedulerRef shared) noexcept
      : scheduler_(&shared->scheduler), shared_(std::move(shared)) {}
  [[nodiscard]] detail::Scheduler& scheduler() const noexcept { return *scheduler_; }

 private:
  [[nodiscard]] detail::Scheduler& checked_scheduler() const {
    detail::Scheduler& target = scheduler();
    if (&target != detail::thread_state.scheduler) [[unlikely]] {
      target.check_process();
    }
    return target;
  }

  detail::Scheduler* scheduler_;
  detail::SchedulerRef shared_;
};

/// Throws: std::logic_error if this thread is not running an executor.
[[nodiscard]] Executor current_executor();

/// The current executor's time.
///
/// Throws: std::logic_error if this thread is not running an executor.
[[nodiscard]] inline TimePoint now() { return detail::current_scheduler("now").now(); }

/// The tasks of `executor` that are not done; for a loop, oldest first. On a pool, a child of a
/// gather that has never suspended may be absent.
[[nodiscard]] std::vector<AnyTask> all_tasks(const Executor& executor = current_executor());

}  // namespace weft
