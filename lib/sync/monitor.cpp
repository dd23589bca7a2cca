#include <weft/detail/sync/monitor.hpp>
#include <weft/detail/sync/waiter.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

void Monitor::abandon() noexcept {
  Section section(*this);
  abandoned_ = true;
  dismiss_waiters(section);
  section.drop_user();
}

void Section::wake_all(Waiter* newest) noexcept {
  Waiter* oldest = nullptr;
  for (; newest != nullptr; newest = newest->older_) {
    newest->newer_ = std::exchange(oldest, newest);
  }
  // A waiter may be gone as soon as its task has been woken.
  while (oldest != nullptr) std::exchange(oldest, oldest->newer_)->task_->wake();
}

}  // namespace weft::detail
