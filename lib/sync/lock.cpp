#include <weft/lock.hpp>

namespace weft::detail {

Verdict LockState::proceed(Section& section, Waiter& waiter) noexcept {
  if (!waiter.failure) {
    holder_ = waiter.identity();
  } else if (!locked()) {
    wake_heir(section);
  }
  return Verdict::kDone;
}

void LockState::name_holder(const WaiterList& list, Blocker& blocker) const noexcept {
  if (&list != &waiters_) return;  // It is a condition's.
  blocker.holder = holder_;
  blocker.guard_moved = guard_moved_.load(kRelaxed);
}

// A waiter at the front that is already woken or cancelled does this itself if it gives up.
void LockState::wake_heir(Section& section) noexcept {
  if (!waiters_.has_woken() && !waiters_.oldest_is_cancelled()) waiters_.wake_one(section);
}

}  // namespace weft::detail
