#include <algorithm>
#include <weft/detail/sync/queue_state.hpp>

namespace weft::detail {

void QueueCounts::shut_down(Section& section, bool dropped_all) noexcept {
  is_shut_down = true;
  if (dropped_all) {
    unfinished -= std::min(unfinished, size);
    size = 0;
    if (unfinished == 0) joiners.wake_all(section);
  }
  getters.wake_all(section);
  putters.wake_all(section);
}

// asyncio sends it to the back, so that one task can win every round. Only a loop must copy that.
Verdict QueueCounts::wait_again(WaiterList& list, Waiter& waiter) noexcept {
  return thread_state.serial != nullptr ? list.add(waiter) : list.add_overtaken(waiter);
}

void QueueCounts::dismiss_waiters(Section& section) noexcept {
  for (WaiterList* const list : {&getters, &putters, &joiners}) list->dismiss_all(section);
}

}  // namespace weft::detail
