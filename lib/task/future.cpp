#include <stdexcept>
#include <weft/detail/task/completion.hpp>
#include <weft/detail/task/task_state.hpp>
#include <weft/promise.hpp>

namespace weft {

std::exception_ptr AnyFuture::exception() const {
  detail::FutureState& shared = state();
  shared.await_publication();
  const detail::Failure& failure = shared.retrieve_failure();
  if (shared.cancelled()) failure.throw_if_any();
  return failure.exception();
}

bool AnyFuture::cancel(std::string_view message) const {
  detail::FutureState& shared = state();
  if (shared.cancel(detail::Failure::cancellation(message))) return true;
  // A task refuses from a few instructions before it is done. Whoever is refused sees it done.
  if (shared.as_task() != nullptr) {
    for (unsigned round = 0; !shared.done(); ++round) detail::back_off(round);
  }
  return false;
}

bool AnyFuture::remove_done_callback(const CallbackId& id) const {
  detail::FutureState& shared = state();
  // The callback may own this handle, and so the last reference.
  const auto kept = detail::Ref<detail::FutureState>::share(&shared);
  if (!id.callback_ || !id.callback_->belongs_to(shared) || !id.callback_->cancel()) return false;
  shared.note_withdrawal();
  return true;
}

namespace detail {

void refuse_empty_future() {
  throw InvalidStateError("weft: the handle is empty: it was default-constructed or moved from");
}

void break_promise(FutureState& state) noexcept {
  // Another thread may be in the middle of setting it, and relies on the promise's reference.
  if (!state.claim(FutureState::Claim::kFinished)) return state.await_publication();
  if (!state.unique()) state.slot().failure = Failure::of(BrokenPromise());
  static_cast<void>(state.retrieve_failure());  // If nobody was waiting, nothing was lost.
  state.publish();
}

bool FutureWait::enlist(TaskState& task) noexcept {
  if (future_ == &task) [[unlikely]] {
    failure = Failure::of(std::logic_error("weft: a task cannot await itself"));
    return false;
  }
  if (task.scheduler->generation != 0 && future_->as_task() != nullptr && !future_->done())
      [[unlikely]] {
    try {
      future_->as_task()->check_process();
    } catch (const std::logic_error&) {
      failure = Failure::current();
      return false;
    }
  }
  return future_->listen(task, FutureState::Order::kAny);
}

// As in asyncio, a cancel that arrives after the future is done replaces its result, unless that
// is a cancellation already.
Failure FutureWait::take_interruption() noexcept {
  const bool own = future_->published() && future_->slot().failure.is_cancellation();
  return own ? future_->slot().failure : std::move(failure);
}

bool Completion::enlist(TaskState& task) noexcept {
  void* nobody = nullptr;
  return waiter_.compare_exchange_strong(nobody, &task, kRelease, kAcquire);
}

void Completion::complete() noexcept {
  if (void* const task = waiter_.exchange(this, kAcqRel)) static_cast<TaskState*>(task)->wake();
}

}  // namespace detail
}  // namespace weft
