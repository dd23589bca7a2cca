#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <weft/context.hpp>
#include <weft/detail/task/own.hpp>
#include <weft/detail/task/task_state.hpp>
#include <weft/future.hpp>

namespace weft {
namespace detail {

[[nodiscard]] int count_cancels(TaskState& task) noexcept;

/// What a task's handle has beyond a future's.
template <class Base>
class TaskHandle : public Base {
 public:
  using Base::Base;

  /// The name that it was given, or "Task-" and a number.
  [[nodiscard]] std::string name() const { return task().name(); }

  /// How many times `cancel` has been accepted, less the calls of `uncancel`.
  [[nodiscard]] int cancelling() const { return count_cancels(task()); }

  /// Withdraws one cancel, and gives the number left. At zero, one that has not been delivered
  /// yet is dropped.
  int uncancel() const { return static_cast<int>(task().word().uncancel(0)); }

  /// For weft's own layers.
  [[nodiscard]] TaskState& task() const { return static_cast<TaskState&>(this->state()); }
};

}  // namespace detail

/// A future that drives a coroutine. The task runs to its end whether or not a handle is kept.
///
/// `cancel` returns true exactly when it records the request before the task completes, or has
/// taken from a queue, a lock or a stream what it will end with. The request goes to the future
/// that the task awaits, is raised at its next suspension, or ends it cancelled.
template <class T = void>
class Task : public detail::TaskHandle<Future<T>> {
 public:
  using detail::TaskHandle<Future<T>>::TaskHandle;
};

/// A handle to a task whose result type it has forgotten.
class AnyTask : public detail::TaskHandle<AnyFuture> {
 public:
  using TaskHandle::TaskHandle;

  template <class T>
  AnyTask(Task<T> typed) noexcept {
    static_cast<AnyFuture&>(*this) = std::move(typed);
  }
};

struct TaskOptions {
  /// Copied. It shows in reports and dumps.
  std::string_view name = {};
  /// The task runs in a copy of this context, and by default of the current one.
  const Context* context = nullptr;
  /// Runs the coroutine at once, up to its first suspension, if this thread is running the task's
  /// executor and has stack to spare.
  bool eager_start = false;
};

namespace detail {

template <class State = TaskState, class T, class... Args>
Task<T> start_task(Scheduler& executor, Coro<T> coro, const TaskOptions& options, Args&... args) {
  if (!coro) refuse_empty_coro();
  if (&executor != thread_state.scheduler) executor.check_process();
  auto name = options.name.empty() ? nullptr : std::make_unique<std::string>(options.name);
  auto* const state = new PlainState<T, State>(
      executor, options.context != nullptr ? options.context->bindings() : current_context(),
      args...);
  if (name) state->set_name(std::move(name));
  state->launch(coro.release(), options.eager_start);
  return Task<T>(Ref<FutureState>::adopt(state));
}

/// A future, or a gather or a shield, which has one without a task.
template <class A>
concept HasFuture = requires(A awaitable) { std::move(awaitable).into_state(); };

}  // namespace detail

/// Starts a task on the current executor. `coro` is a `Coro`, any other awaitable, or a callable
/// that returns one, which is kept as long as it runs. The task must own its data.
///
/// Throws: std::logic_error if this thread is not running an executor.
template <class A>
auto create_task(A&& coro, TaskOptions options = {}) {
  return detail::start_task(detail::current_scheduler("create_task"),
                            detail::own_as_coro(std::forward<A>(coro)), options);
}

/// Gives a future unchanged, starts a `gather` or a `shield` and gives its future, and makes a task
/// of anything else.
template <class A>
auto ensure_future(A&& awaitable) {
  using Owned = detail::Owned<A>;
  if constexpr (std::is_base_of_v<AnyFuture, Owned>) {
    return detail::own(std::forward<A>(awaitable));
  } else if constexpr (detail::HasFuture<Owned>) {
    return Future<detail::ValueOf<Owned>>(detail::own(std::forward<A>(awaitable)).into_state());
  } else {
    return create_task(std::forward<A>(awaitable));
  }
}

/// The task that is running; empty in a callback and on a plain thread.
[[nodiscard]] AnyTask current_task() noexcept;

}  // namespace weft
