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
  // A sealed one refuses earlier, and may have the user's destructors still to run.
  if (detail::TaskState* const task = shared.as_task(); task != nullptr && !task->word().sealed()) {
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

}  // namespace detail
}  // namespace weft
