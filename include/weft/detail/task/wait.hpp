#pragma once

#include <weft/detail/sched/memory.hpp>
#include <weft/detail/sched/ref.hpp>
#include <weft/detail/sched/scheduler.hpp>
#include <weft/detail/task/blocker.hpp>
#include <weft/detail/task/frame.hpp>

namespace weft::detail {

class Bindings;
class FutureState;
class TaskState;
class Wait;

/// What the running code sees as its task: a real one, or a place among the children of a gather.
struct Strand {
  /// For a gather, which sets the rest when it starts.
  explicit Strand(std::nullptr_t) noexcept {}
  Strand(TaskState* owner, Strand* enclosing) noexcept : task(owner), outer(enclosing) {}

  /// Null for a child of a gather that has not needed a task yet.
  TaskState* task = nullptr;
  /// The gather's state, once something has happened that needs one. A thief may set it.
  Atomic<FutureState*> gather{nullptr};
  /// The strand that this one is nested in and is cancelled with, if any.
  Strand* outer;
  // For a gather: `Running::context` and `Running::origin` as its parent had them.
  Ref<Bindings>* context;
  const FutureState* origin;
  /// Set only while the gather is off the native stack: where it goes on if its child must wait.
  Detour* bookmark;
};

struct Running {
  Strand* strand;  // Null in a callback and on a plain thread.
  /// Where the current context is kept; null for the thread's own.
  Ref<Bindings>* context;
  /// The gather whose children this thread took from a deque, if that is what it is running.
  const FutureState* origin;

  // Set from a suspension until its task has unwound the native stack.
  Resumer resume_at;
  Wait* wait;   // Null to go on at once, with the stack unwound.
  bool yields;  // The wait need not be asked: it has nothing to wait for.
};

WEFT_THREAD_LOCAL Running running{};

/// Whether the code that has just returned has only found the native stack too deep.
[[nodiscard]] inline bool ran_out_of_stack() noexcept {
  return running.resume_at && running.wait == nullptr;
}

/// Resumes frames until one of `strand` waits, or the last has ended.
[[gnu::always_inline]] inline void advance(Resumer at, const Strand& strand) noexcept {
  while (at) {
    if (at.is_detour()) [[unlikely]] {
      at = at.detour().take(at.detour());
    } else {
      Frame& frame = at.frame();
      at = frame.caller;
      frame.resume();  // The frame is gone, unless it suspended.
    }
    if (running.wait != nullptr) [[likely]] {
      if (running.strand == &strand) [[likely]] {
        return;
      }
      // The strand of a gather that has left the stack, whose child now needs a task.
      at = *running.strand->bookmark;
    } else if (running.resume_at) [[unlikely]] {
      at = std::exchange(running.resume_at, nullptr);
    }
  }
}

/// Whether a cancel is on its way to `strand`: pending on its task, or on one that it is nested in.
/// One that is many gathers further up may be seen a little late.
[[nodiscard]] bool cancel_is_due(const Strand* strand) noexcept;

/// For an await that did not need to wait: true now and then if it should yield all the same, so
/// that a task whose awaits are always ready starves nobody and can be cancelled. Never true on a
/// loop.
[[nodiscard]] inline bool should_cooperate() noexcept {
  return thread_state.serial == nullptr && --thread_state.budget < 0 &&
         (thread_state.scheduler->should_yield() || cancel_is_due(running.strand));
}

/// The one way to suspend: park the task until it is woken, with a hook to undo the wait if a
/// cancel comes first.
///
/// 1. `suspend` only takes a note. The task calls `enlist` after the native stack has unwound, so
///    no frame is in use when another thread may resume it.
/// 2. After `enlist` has returned true, exactly one `TaskState::wake` must follow. It may come
///    from any thread, even before `enlist` returns.
/// 3. The cancel hooks are called between the return of `enlist` and the resumption, from any
///    thread, perhaps several at once, perhaps after the wake. The task does not resume meanwhile.
/// 4. A cancel that the hooks decline is stored in `failure` when the task resumes.
class Wait : public Pinned {
 public:
  /// False if there is nothing to wait for: the task then goes to the back of its queue.
  [[nodiscard]] virtual bool enlist(TaskState& task) noexcept = 0;

  /// The future that a cancel is forwarded to, in place of `interrupt`.
  [[nodiscard]] virtual FutureState* cancel_target() const noexcept { return nullptr; }

  /// To accept: makes sure that nobody else will wake the task, stores `reason` in `failure`,
  /// wakes the task and returns true.
  [[nodiscard]] virtual bool interrupt(const Failure& /*reason*/) noexcept { return false; }

  /// For a dump. It is called at the same times as the cancel hooks, and changes nothing.
  [[nodiscard]] virtual Blocker blocker() const noexcept { return {}; }

  /// Likewise: adds the futures that must all end before a wait for a `Blocker::object` can.
  virtual void list_awaited(FutureList& /*awaited*/) const {}

  [[nodiscard]] Failure take_failure() noexcept { return std::move(failure); }
  void take_value() noexcept {}

  Failure failure;

 protected:
  ~Wait() = default;

  /// Returns true, for an operation's `start` to return.
  bool suspend(Resumer next, bool only_to_yield = false) noexcept {
    running.yields = only_to_yield;
    running.resume_at = next;
    running.wait = this;
    return true;
  }
};

}  // namespace weft::detail
