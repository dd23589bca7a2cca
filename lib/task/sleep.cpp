#include <weft/detail/task/task_state.hpp>
#include <weft/sleep.hpp>

namespace weft::detail {

bool SleepOperation::enlist(TaskState& task) noexcept {
  if (delay_.zero()) return false;
  deadline = delay_.after(task.scheduler->now());
  task_ = &task;
  task.scheduler->arm(*this);
  return true;
}

void SleepOperation::on_deadline(Job& job, Fate /*executors wait for their tasks*/) noexcept {
  auto& sleep = static_cast<SleepOperation&>(job);
  if (!sleep.ended_.exchange(true, kRelaxed)) sleep.task_->wake();
}

bool SleepOperation::interrupt(const Failure& reason) noexcept {
  // On a loop, a cancel also wins against a timer that is due but has not run, as in asyncio. The
  // timer is then ahead of the task in the queue, so it runs while this object still exists.
  if (task_->scheduler->serial()) {
    if (ended_.exchange(true, kRelaxed)) return false;
    static_cast<void>(disarm());
  } else if (!disarm()) {
    return false;
  }
  failure = reason;
  task_->wake();
  return true;
}

Blocker SleepOperation::blocker() const noexcept {
  return {.what = "a sleep", .deadline = deadline, .over = ended_.load(kRelaxed)};
}

}  // namespace weft::detail
