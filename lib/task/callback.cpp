#include <weft/detail/sched/dispose.hpp>
#include <weft/detail/task/callback.hpp>

namespace weft::detail {

bool Callback::cancel() noexcept {
  if (!advance(kWaiting, kCancelled)) return false;
  // The function may own the caller's handle.
  const auto kept = Ref<Callback>::share(this);
  withdraw();
  destroy_function();
  return true;
}

void TimedCallback::withdraw() noexcept {
  if (disarm()) release();
}

void DoneCallback::notify() noexcept {
  if (!advance(kWaiting, kCommitted)) return release();
  Scheduler& target = executor_->scheduler;
  // Once posted, the callback may run and drop the last reference to the executor.
  const SchedulerRef kept = std::move(executor_);
  if (target.accepting()) return target.post(*this);
  // The function may own the promise of another future with such a callback, and so on without end.
  dispose(this, [](void* self) noexcept { static_cast<DoneCallback*>(self)->discard(); });
}

bool DoneCallback::leave_if_withdrawn() noexcept {
  if (!cancelled()) return false;
  release();
  return true;
}

}  // namespace weft::detail
