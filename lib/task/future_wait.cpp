#include <stdexcept>
#include <weft/detail/task/future_wait.hpp>

namespace weft::detail {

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

}  // namespace weft::detail
