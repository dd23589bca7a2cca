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

// A waiter at the front that is already woken or cancelled does this itself if it gives up.
void LockState::wake_heir(Section& section) noexcept {
  if (!waiters_.has_woken() && !waiters_.oldest_is_cancelled()) waiters_.wake_one(section);
}

}  // namespace weft::detail
