#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <weft/detail/sched/observer.hpp>
#include <weft/detail/task/bindings.hpp>
#include <weft/detail/task/future_state.hpp>
#include <weft/detail/task/task_word.hpp>

namespace weft::detail {

class TaskShard;

/// A task's place in its executor's registry. Only TaskShard touches it.
struct TaskLink {
  TaskLink* older;
  TaskLink* newer;
};

/// What an operation does that cannot be undone: take an item, a permit or bytes, or give an item.
enum class Effect : std::uint8_t { kTake, kGive };

/// A future that is completed by running a coroutine.
///
/// The task is its own job, and its own node in the list of the future that it awaits. It holds a
/// reference to itself, and stays in the registry, until it has finished. Its executor outlives
/// that. task_word.hpp has the rules for who may touch the frames and the wait.
class TaskState : public FutureState, public Listener, public TaskLink {
 public:
  /// Makes the task run `frame`: at once if `eager` and this thread is running the executor.
  /// An executor that has shut down ends it cancelled instead.
  void launch(Frame& frame, bool eager) noexcept;

  /// Ends a wait; see `Wait`.
  void wake() noexcept {
    observe_wake(*this);
    scheduler->post(*this);
  }

  [[nodiscard]] TaskWord& word() noexcept { return word_; }
  [[nodiscard]] Ref<Bindings>& context() noexcept { return context_; }

  /// Only before `launch`.
  void set_name(std::unique_ptr<std::string> name) noexcept;
  [[nodiscard]] std::string name() const;

  /// Not the bare address, which the next task is likely to get.
  [[nodiscard]] Identity identity() const noexcept {
    return reinterpret_cast<std::uintptr_t>(this) ^ Identity { serial_ } << 48;
  }

  /// Throws: std::logic_error in the child of a fork() that came after the task was made.
  void check_process() const { check_process_generation(generation_); }

  /// For the running task, which raises its pending cancel by itself: takes it, if there is one.
  [[nodiscard]] Failure take_pending_cancel() noexcept;

  /// The same, but one that is still on its way down through gathers will count as delivered when
  /// it arrives.
  [[nodiscard]] Failure take_due_cancel() noexcept;
  [[nodiscard]] bool cancelled_early() const noexcept { return cancelled_early_.load(kRelaxed); }

  /// For the running task, which is about to have an effect and end with its result: refuses all
  /// later cancels, so that none replaces that. If the result would be dropped all the same, it
  /// gives the cancellation that the task must end with instead.
  [[nodiscard]] Failure seal(Effect effect = Effect::kTake) noexcept;

  /// Any thread, for a task that will end with the result of one that is about to have an effect.
  /// True if that result is now sure to get through.
  [[nodiscard]] virtual bool reserve(Effect /*effect*/) noexcept {
    return word_.seal_unless_cancelled();
  }

  [[nodiscard]] bool is_gather_child() const noexcept { return role_ == Role::kGatherChild; }

  /// Counterpart of `word().pin()`.
  void unpin(bool declined = false) noexcept;

  // For a holder of a pin on a parked task.
  [[nodiscard]] bool has_waited() const noexcept { return wait_ != nullptr; }
  [[nodiscard]] Wait& wait() const noexcept { return *wait_; }
  [[nodiscard]] Resumer resume_point() const noexcept { return resume_at_; }

  OnCancel begin_cancel(const Failure& reason, CancelScope& scope) noexcept final;
  [[nodiscard]] FutureState* next_to_cancel(CancelScope& scope) noexcept final;
  [[nodiscard]] bool end_cancel(const Failure& reason, bool accepted) noexcept final;
  [[nodiscard]] TaskState* as_task() noexcept final { return this; }

  /// For the running task: whether its pending cancel was put off to spare a result.
  bool cancel_put_off = false;

 protected:
  enum class Role : std::uint8_t { kPlain, kGatherChild, kEntrant };

  /// It starts with two references: its own, and one for the caller.
  TaskState(Scheduler& executor, const Ref<Bindings>& context, Role role = Role::kPlain) noexcept
      : FutureState(2),
        Listener(&take_turn, &executor),
        role_(role),
        generation_(executor.generation),
        context_(context) {}
  ~TaskState() override {
    if (name_ % 2 == 0 || reason_.load(kRelaxed) != 0) [[unlikely]] {
      free_texts();
    }
  }

  /// Parks or finishes the task, which may then be gone. True if it finished.
  bool end_turn() noexcept;

  [[nodiscard]] bool enroll() noexcept;

 private:
  friend TaskShard;

  /// Called once the result is final, unless the role is kPlain.
  virtual void before_publication() noexcept {}

  static void take_turn(Job& job, Fate fate) noexcept;
  void free_texts() noexcept;
  void refuse() noexcept;
  void run_eagerly() noexcept;
  void deliver_cancel() noexcept;
  void park(Wait& wait) noexcept;
  void finish() noexcept;
  OnCancel forward(const Failure& reason, CancelScope& scope) noexcept;
  void forward_pending_cancel() noexcept;
  void store_reason(const Failure& reason) noexcept;
  [[nodiscard]] Failure take_reason() noexcept;

  Role role_;
  bool parks_ = false;  // Whether the last turn ends in TaskWord::park.
  Atomic<bool> cancelled_early_{false};
  ProcessGeneration generation_;
  std::uint16_t serial_ = 0;
  TaskWord word_;
  Resumer resume_at_;
  Wait* wait_ = nullptr;  // Null before the first turn.
  Ref<Bindings> context_;
  Atomic<std::uintptr_t> reason_{0};  // The Failure of a pending cancel, if it has a message.
  std::uintptr_t name_ = 0;           // A std::string*, or twice the task's number plus one.
  TaskShard* shard_ = nullptr;
};

/// The task of a gather's child, whose coroutine writes its result into the gather's own slot.
class ChildTask final : public TaskState {
 public:
  /// For a child that has not started. The caller gets one reference.
  [[nodiscard]] static Ref<ChildTask> make(Scheduler& executor, Slot<>& result);

  /// Gives a child that is running without a task one, as `strand.task`.
  static void promote(Strand& strand) noexcept;

  /// For a promoted child whose first `resume` has returned: takes the caller's reference.
  [[nodiscard]] static Ref<ChildTask> take_over(Strand& strand, Slot<>& result) noexcept;

  /// Ends the turn in which the child was promoted. True if it has finished.
  bool end_first_turn(Strand& strand) noexcept;

 private:
  ChildTask(Scheduler& executor, const Ref<Bindings>& context) noexcept
      : TaskState(executor, context, Role::kGatherChild) {}

  void before_publication() noexcept override;

  Slot<> own_;
};

/// The task of the running coroutine, which is promoted if it has none.
[[nodiscard]] inline TaskState& running_task() noexcept {
  Strand& strand = *running.strand;
  if (strand.task == nullptr) [[unlikely]] {
    ChildTask::promote(strand);
  }
  return *strand.task;
}

/// The running task, if it goes on at `next` only to return what it has awaited; otherwise null.
[[nodiscard]] TaskState* sealable_task(const Resumer& next) noexcept;

/// For a running task in which an error has displaced a cancel: has the cancel raised again at the
/// next suspension, without counting it twice.
void renew_cancel(TaskState& task, const Failure& reason = Failure::cancellation()) noexcept;

/// The same, where a result that must not be lost has displaced it.
inline void put_cancel_off(TaskState& task, const Failure& reason) noexcept {
  renew_cancel(task, reason);
  task.cancel_put_off = true;
}

}  // namespace weft::detail
