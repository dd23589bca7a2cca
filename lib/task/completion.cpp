#include <weft/detail/task/completion.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

bool Completion::enlist(TaskState& task) noexcept {
  void* nobody = nullptr;
  return waiter_.compare_exchange_strong(nobody, &task, kRelease, kAcquire);
}

void Completion::complete() noexcept {
  if (void* const task = waiter_.exchange(this, kAcqRel)) static_cast<TaskState*>(task)->wake();
}

}  // namespace weft::detail
