// How a cancel reaches a task, and goes on to what the task awaits.

#include <algorithm>
#include <cstdint>
#include <weft/task.hpp>

#include "task/cancel_walk.hpp"

namespace weft::detail {
namespace {

struct Walk {
  bool found_cancel;
  std::int64_t steps;
};

Walk look_for_cancel(const Strand* strand, std::int64_t most_steps = INT64_MAX) noexcept {
  std::int64_t steps = 0;
  for (; strand != nullptr && steps < most_steps; strand = strand->outer, ++steps) {
    if (strand->task != nullptr && strand->task->word().cancel_pending()) return {true, steps};
    if (strand->task != nullptr && strand->task->cancelled_early()) break;
    const FutureState* const gather = strand->gather.load(kAcquire);
    if (gather != nullptr && gather->stopping()) return {true, steps};
  }
  return {false, steps};
}

}  // namespace

TaskState::OnCancel TaskState::begin_cancel(const Failure& reason, CancelScope& scope) noexcept {
  if (cancelled_early() && cancelled_early_.exchange(false, kRelaxed) && !done()) {
    return OnCancel::kAccepted;
  }
  switch (word_.request_cancel([&] { store_reason(reason); })) {
    case TaskWord::OnRequest::kRefused:
      return OnCancel::kDeclined;
    case TaskWord::OnRequest::kRecorded:
      return OnCancel::kAccepted;
    case TaskWord::OnRequest::kForward:
      break;
  }
  return forward(reason, scope);
}

TaskState::OnCancel TaskState::forward(const Failure& reason, CancelScope& scope) noexcept {
  scope.next = wait_->cancel_target();
  if (scope.next != nullptr) return OnCancel::kDescend;
  static_cast<void>(end_cancel(reason, wait_->interrupt(reason)));
  return OnCancel::kAccepted;
}

void TaskState::forward_pending_cancel() noexcept {
  const Failure reason = take_reason();
  CancelScope scope{.owner = this};
  if (forward(reason, scope) == OnCancel::kDescend) cancel_below(scope, reason);
}

FutureState* TaskState::next_to_cancel(CancelScope& scope) noexcept {
  return static_cast<FutureState*>(std::exchange(scope.next, nullptr));
}

bool TaskState::end_cancel(const Failure& reason, bool accepted) noexcept {
  if (!accepted) store_reason(reason);
  unpin(!accepted);
  return true;
}

void TaskState::unpin(bool declined) noexcept {
  if (word_.unpin(declined) == TaskWord::OnUnpin::kRequeue) wake();
}

void TaskState::deliver_cancel() noexcept {
  Failure reason = take_reason();
  if (wait_ == nullptr) {
    std::exchange(resume_at_, nullptr).frame().abandon(std::move(reason));
  } else if (!wait_->failure.is_cancellation()) {
    wait_->failure = std::move(reason);
  }
}

Failure TaskState::take_pending_cancel() noexcept {
  return word_.take_pending() ? take_reason() : Failure();
}

Failure TaskState::take_due_cancel() noexcept {
  if (Failure pending = take_pending_cancel()) return pending;
  if (is_gather_child() && look_for_cancel(running.strand).found_cancel) {
    static_cast<void>(word_.request_cancel([] {}));
    static_cast<void>(word_.take_pending());
    cancelled_early_.store(true, kRelaxed);
  }
  return {};
}

Failure TaskState::seal(Effect effect) noexcept {
  if (word_.seal()) return take_reason();
  return role_ != Role::kEntrant || reserve(effect) ? Failure() : Failure::cancellation();
}

TaskState* sealable_task(const Resumer& next) noexcept {
  TaskState* const task = running.strand->task;
  // A gather that is cancelled drops its children's values, and their frames name no caller.
  if (task == nullptr || task->is_gather_child()) return nullptr;
  for (Resumer at = next; at; at = at.frame().caller) {
    if (!at.is_last_act()) return nullptr;
  }
  return task;
}

void renew_cancel(TaskState& task, const Failure& reason) noexcept {
  if (task.word().requests() == 0) return;
  task.word().uncancel(0);
  task.cancel(reason);
}

void TaskState::store_reason(const Failure& reason) noexcept {
  const std::uintptr_t bits = reason.owns_exception() ? Failure(reason).leak() : 0;
  if (bits == 0 && reason_.load(kRelaxed) == 0) return;
  const Failure replaced = Failure::adopt(reason_.exchange(bits, kAcqRel));
}

Failure TaskState::take_reason() noexcept {
  cancel_put_off = false;
  const std::uintptr_t bits = reason_.load(kRelaxed) == 0 ? 0 : reason_.exchange(0, kAcquire);
  return bits != 0 ? Failure::adopt(bits) : Failure::cancellation();
}

// Gathers nest to any depth, so a worker rests between long walks.
bool cancel_is_due(const Strand* strand) noexcept {
  constexpr std::int64_t kShortWalk = 128;
  constexpr int kRestPerWalk = 32;
  constexpr std::chrono::nanoseconds kMostRestPerStep{400};  // In case the walk was interrupted.
  if (const Walk near = look_for_cancel(strand, kShortWalk); near.steps < kShortWalk) {
    return near.found_cancel;
  }
  TimePoint& next_long_walk = thread_state.worker->next_long_walk;
  const TimePoint start = thread_state.scheduler->now();
  if (start < next_long_walk) return false;
  const Walk far = look_for_cancel(strand);
  if (far.found_cancel) return true;
  const auto lasted = thread_state.scheduler->now() - start;
  next_long_walk = start + std::min(kRestPerWalk * lasted, far.steps * kMostRestPerStep);
  return false;
}

// A child of a gather gets its parent's cancel only when it suspends. One that polls for it while
// it computes must see it all the same.
int count_cancels(TaskState& task) noexcept {
  const auto requests = static_cast<int>(task.word().requests());
  const bool running_here = running.strand != nullptr && running.strand->task == &task;
  return requests == 0 && running_here && cancel_is_due(running.strand) ? 1 : requests;
}

}  // namespace weft::detail
