// A task's life: its start, its turns and its end. task_cancel.cpp has the rest.

#include <weft/detail/task/task_state.hpp>

#include "task/cancel_walk.hpp"
#include "task/publish.hpp"
#include "task/registry.hpp"

namespace weft::detail {
namespace {

/// The low bit of a name marks a number.
std::string* given_name(std::uintptr_t name) noexcept {
  return name % 2 == 0 ? reinterpret_cast<std::string*>(name) : nullptr;
}

}  // namespace

static_assert(sizeof(PlainState<void, TaskState>) <= 5 * BlockCache::kGrain,
              "one byte more would cost each task a whole size class");

void TaskState::free_texts() noexcept {
  delete given_name(name_);
  const Failure undelivered = Failure::adopt(reason_.load(kRelaxed));
}

void TaskState::set_name(std::unique_ptr<std::string> name) noexcept {
  name_ = reinterpret_cast<std::uintptr_t>(name.release());
}

std::string TaskState::name() const {
  const std::string* const given = given_name(name_);
  return given != nullptr ? *given : "Task-" + std::to_string(name_ / 2);
}

[[gnu::always_inline]] inline bool TaskState::enroll() noexcept {
  return registry_of(*scheduler).add(*this);
}

void TaskState::launch(Frame& frame, bool eager) noexcept {
  frame.bind(nullptr, slot());
  resume_at_ = frame;
  if (!enroll()) [[unlikely]] {
    refuse();
  } else if (eager && thread_state.scheduler == scheduler && !stack_is_deep()) {
    run_eagerly();
  } else {
    wake();
  }
}

[[gnu::cold, gnu::noinline]] void TaskState::refuse() noexcept {
  resume_at_.frame().abandon(Failure::of(CancelledError("the executor has shut down")));
  finish();
}

[[gnu::noinline]] void TaskState::run_eagerly() noexcept {
  WorkerQueues* const worker = thread_state.worker;
  const Position outer_forks = worker != nullptr ? worker->forks.tail() : 0;
  const ParallelRegion* const region = std::exchange(thread_state.region, nullptr);
  {
    const RunningScope caller(nullptr, nullptr);
    take_turn(*this, Fate::kRun);
  }
  thread_state.region = region;
  // A gather further out expects its own fork on top.
  if (worker != nullptr) worker->shelve_forks(outer_forks);
}

void TaskState::take_turn(Job& job, Fate /*executors wait for their tasks*/) noexcept {
  if (observer_runs(job, Observer::Turn::kOfTask)) return;
  auto& task = static_cast<TaskState&>(job);
  const TaskWord::OnTurn turn = task.word_.begin_turn(task.parks_);
  if (turn == TaskWord::OnTurn::kDeferred) [[unlikely]] {
    return;
  }
  Strand strand(&task, nullptr);
  running.strand = &strand;
  running.context = &task.context_;
  if (turn == TaskWord::OnTurn::kRunCancelled) [[unlikely]] {
    task.deliver_cancel();
  }
  advance(task.resume_at_, strand);
  running.strand = nullptr;
  running.context = nullptr;
  task.end_turn();
}

[[gnu::always_inline]] inline bool TaskState::end_turn() noexcept {
  Wait* const wait = running.wait;
  if (wait == nullptr) {
    finish();
    return true;
  }
  running.wait = nullptr;
  resume_at_ = std::exchange(running.resume_at, nullptr);
  park(*wait);
  return false;
}

[[gnu::always_inline]] inline void TaskState::park(Wait& wait) noexcept {
  wait_ = &wait;
  parks_ = !running.yields;
  if (!parks_) {
    WorkerQueues* const worker = thread_state.worker;
    return worker != nullptr ? worker->take_back(*this) : scheduler->post(*this);
  }
  if (!wait.enlist(*this)) [[unlikely]] {
    parks_ = false;
    return scheduler->post(*this);
  }
  switch (word_.park()) {
    case TaskWord::OnPark::kSleep:
      break;
    case TaskWord::OnPark::kRequeue:
      wake();
      break;
    case TaskWord::OnPark::kForwardCancel:
      forward_pending_cancel();
  }
}

void TaskState::finish() noexcept {
  if (context_) context_ = {};
  Failure& failure = slot().failure;
  // As in asyncio, a pending cancel overrides a value, but not an error.
  if (word_.close() && !failure) failure = take_reason();
  claim_uncontested(failure.is_cancellation() ? Claim::kCancelled : Claim::kFinished);
  if (role_ != Role::kPlain) before_publication();
  publish_through(kDeliver);
  if (shard_ != nullptr) shard_->remove(*this);
  release();
}

Ref<ChildTask> ChildTask::make(Scheduler& executor, Slot<>& result) {
  auto task = Ref<ChildTask>::adopt(new ChildTask(executor, current_context()));
  task->use_slot(result);
  return task;
}

void ChildTask::promote(Strand& strand) noexcept {
  auto* const task = new (Essential{}) ChildTask(*thread_state.scheduler, *strand.context);
  static_cast<void>(task->enroll());  // Its parent keeps the executor open.
  strand.task = task;
  if (running.context == strand.context) running.context = &task->context();
}

Ref<ChildTask> ChildTask::take_over(Strand& strand, Slot<>& result) noexcept {
  if (strand.task == nullptr) promote(strand);
  auto task = Ref<ChildTask>::adopt(static_cast<ChildTask*>(strand.task));
  task->use_slot(result);
  return task;
}

bool ChildTask::end_first_turn(Strand& strand) noexcept {
  strand.task = nullptr;
  running.context = strand.context;
  return end_turn();
}

// The gather's slot dies before a handle to this task may.
void ChildTask::before_publication() noexcept {
  own_.failure = slot().failure;
  use_slot(own_);
}

}  // namespace weft::detail
