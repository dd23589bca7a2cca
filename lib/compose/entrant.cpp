#include <weft/detail/compose/entrant.hpp>

namespace weft::detail {

void Referee::open(TaskState* whole, Gifts gifts) noexcept {
  whole_ = whole;
  gifts_ = gifts;
  // Or a loop that always has something to take would put its cancel off for ever.
  TaskState* const task = running.strand->task;
  if (task != nullptr && task->word().cancel_pending()) bar_takers();
}

Arrival Referee::spare_taker(Failure& failure) noexcept {
  if (!taker_.future) return {};
  if (whole_ != nullptr) {
    whole_->word().seal();  // If it is an entrant too, its own referee has the cancel.
  } else if (failure.is_cancellation()) {
    put_cancel_off(running_task(), failure);
  }
  failure = {};
  return std::move(taker_);
}

bool Entrant::reserve(Effect effect) noexcept {
  if (effect == Effect::kGive && referee_.gifts_ == Referee::Gifts::kFree) return true;
  return referee_.rule(static_cast<FutureState*>(this)) &&
         (referee_.whole_ == nullptr || referee_.whole_->reserve(effect));
}

void Entrant::before_publication() noexcept {
  if (slot().failure || referee_.bar_takers() || !referee_.has_let_take(*this)) return;
  referee_.taker_ = {AnyFuture(Ref<FutureState>::share(this)), position_};
}

}  // namespace weft::detail
