#include <weft/detail/sync/waiter.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

bool Waiter::step_aside(Monitor& monitor) noexcept {
  status_ = Status::kAside;
  dismissed_ = false;
  Section(monitor).add_user();
  return wait_or_fail(monitor, Verdict::kWaiting);
}

bool Waiter::wait_or_fail(Monitor& monitor, Verdict verdict) noexcept {
  if (verdict != Verdict::kWaiting) {
    failure = failure_of(verdict);
    return false;
  }
  monitor_ = &monitor;
  Detour& detour = *this;
  detour = {.take = &on_resume, .frame = &next_.frame()};
  return suspend(detour);
}

bool Waiter::seal_task(Effect effect) noexcept {
  if (TaskState* const task = failure ? nullptr : sealable_task(next_)) {
    failure = task->seal(effect);
  }
  return !failure;
}

bool Waiter::enlist(TaskState& task) noexcept {
  const Section section(*monitor_);
  task_ = &task;
  return status_ == Status::kWaiting;
}

bool Waiter::interrupt(const Failure& reason) noexcept {
  {
    const Section section(*monitor_);
    if (status_ != Status::kWaiting) return false;
    status_ = Status::kCancelled;
    --list_->waiting_;
  }
  failure = reason;
  task_->wake();
  return true;
}

Resumer Waiter::on_resume(Detour& detour) noexcept {
  auto& waiter = static_cast<Waiter&>(detour);
  if (waiter.dismissed_ && !waiter.failure) waiter.failure = failure_of(Verdict::kDestroyed);
  const Verdict verdict = waiter.take_step();
  if (verdict == Verdict::kDone) return waiter.next_;
  if (verdict == Verdict::kWaiting) {
    waiter.suspend(detour);
    return nullptr;
  }
  if (!waiter.failure) waiter.failure = failure_of(verdict);
  return waiter.next_;
}

Verdict Waiter::take_step() noexcept {
  Section section(*monitor_);
  Verdict verdict = Verdict::kDone;
  if (status_ != Status::kAside) {
    list_->remove(*this);
    verdict = proceed(section);
  } else if (!failure) {
    verdict = arrive(section);
  }
  if (verdict == Verdict::kWaiting && monitor_->abandoned()) {
    list_->remove(*this);
    verdict = Verdict::kDestroyed;
  }
  if (verdict != Verdict::kWaiting) section.drop_user();
  return verdict;
}

Blocker Waiter::blocker() const noexcept {
  const Section section(*monitor_);
  if (status_ != Status::kWaiting) return {.over = true};
  Blocker blocker{.what = operation(), .object = list_};
  monitor_->name_holder(*list_, blocker);
  return blocker;
}

}  // namespace weft::detail
