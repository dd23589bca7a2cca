#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>
#include <weft/settle.hpp>
#include <weft/task_group.hpp>

namespace weft {

/// One child. As a job, it is asyncio's done callback.
struct TaskGroup::Member final : detail::Listener, detail::Cached {
  explicit Member(TaskGroup& owner) noexcept
      : Listener(&take_turn, owner.parent_.task().scheduler), group(owner) {}

  static void take_turn(Job& job, detail::Fate /*executors wait for the parent*/) noexcept {
    auto& member = static_cast<Member&>(job);
    member.group.on_done(member);
  }

  TaskGroup& group;
  detail::Ref<detail::FutureState> task;
  Member* older = nullptr;
  Member* newer = nullptr;
  bool late = false;  // It joined after the abort had begun, and was cancelled then.
};

/// The parent's wait for the last child. Unlike a future, it needs no memory and so cannot fail.
class TaskGroup::Drain final : public detail::Wait {
 public:
  using Value = void;

  struct Description {
    using Operation = Drain;
    TaskGroup* group;
  };

  explicit Drain(Description wait) noexcept : group_(*wait.group) {}
  bool start(detail::Resumer next) noexcept { return suspend(next); }

 private:
  bool enlist(detail::TaskState& /*parent*/) noexcept override {
    const std::lock_guard guard(group_.lock_);
    group_.parent_waits_ = group_.unfinished_ != 0;
    return group_.parent_waits_;
  }

  bool interrupt(const detail::Failure& reason) noexcept override {
    {
      const std::lock_guard guard(group_.lock_);
      if (!std::exchange(group_.parent_waits_, false)) return false;
    }
    failure = reason;
    group_.parent_.task().wake();
    return true;
  }

  [[nodiscard]] detail::Blocker blocker() const noexcept override {
    const std::lock_guard guard(group_.lock_);
    return {.what = "a task group", .object = &group_, .over = !group_.parent_waits_};
  }

  void list_awaited(detail::FutureList& awaited) const override {
    const std::lock_guard guard(group_.lock_);
    for (const Member* member = group_.oldest_; member != nullptr; member = member->newer) {
      awaited.push_back(member->task);
    }
  }

  TaskGroup& group_;
};

TaskGroup::Admission::Admission(TaskGroup& group) {
  auto member = std::make_unique<Member>(group);
  const bool takes_turns =
      detail::thread_state.serial != nullptr && detail::thread_state.scheduler == member->scheduler;
  const std::lock_guard guard(group.lock_);
  if (group.exiting_ && group.unfinished_ == 0) {
    throw InvalidStateError("weft: the task group has finished");
  }
  if (group.aborting_ && takes_turns) {
    throw InvalidStateError("weft: the task group is shutting down");
  }
  ++group.unfinished_;
  member_ = member.release();
}

TaskGroup::Admission::~Admission() {
  if (member_ != nullptr) std::unique_ptr<Member>(member_)->group.count_out();
}

void TaskGroup::Admission::complete(const AnyFuture& task) noexcept {
  Member& member = *std::exchange(member_, nullptr);
  TaskGroup& group = member.group;
  detail::FutureState& state = task.state();
  member.task = detail::Ref<detail::FutureState>::share(&state);

  group.lock_.lock();
  member.older = std::exchange(group.newest_, &member);
  (member.older != nullptr ? member.older->newer : group.oldest_) = &member;
  const bool missed_the_abort = group.aborting_;
  member.late = missed_the_abort;
  group.lock_.unlock();

  if (missed_the_abort) state.cancel(detail::Failure::cancellation());
  state.subscribe(member);
}

void TaskGroup::on_done(Member& member) noexcept {
  const bool failed = member.task->retrieve_failure().is_error();
  std::unique_lock guard(lock_);
  if (next_to_cancel_ == &member) next_to_cancel_ = member.newer;
  (member.older != nullptr ? member.older->newer : oldest_) = member.newer;
  (member.newer != nullptr ? member.newer->older : newest_) = member.older;
  if (failed) member.older = std::exchange(failed_, &member);
  guard.unlock();

  if (!failed) {
    delete &member;
  } else if (abort()) {
    parent_.request();
  }
  count_out();
}

void TaskGroup::count_out() noexcept {
  std::unique_lock guard(lock_);
  if (--unfinished_ != 0 || !std::exchange(parent_waits_, false)) return;
  detail::TaskState& parent = parent_.task();
  guard.unlock();
  parent.wake();
}

/// Cancels the children, oldest first. False if that has been done before.
bool TaskGroup::abort() noexcept {
  std::unique_lock guard(lock_);
  if (std::exchange(aborting_, true)) return false;
  next_to_cancel_ = oldest_;
  while (next_to_cancel_ != nullptr && !next_to_cancel_->late) {
    auto child = std::exchange(next_to_cancel_, next_to_cancel_->newer)->task;
    guard.unlock();
    child->cancel(detail::Failure::cancellation());
    child = {};
    guard.lock();
  }
  return true;
}

/// Marks the body as ended, and says whether the children have too.
bool TaskGroup::drained() noexcept {
  const std::lock_guard guard(lock_);
  exiting_ = true;
  return unfinished_ == 0;
}

detail::Failure TaskGroup::combine_errors(const detail::Failure& of_body) noexcept {
  detail::Failure combined;
  try {
    std::vector<std::exception_ptr> errors;
    if (of_body.is_error()) errors.push_back(of_body.exception());
    for (const Member* member = failed_; member != nullptr; member = member->older) {
      errors.push_back(member->task->slot().failure.exception());
    }
    std::ranges::reverse(errors);
    combined = detail::Failure::of(ExceptionGroup(std::move(errors)));
  } catch (...) {
    combined = detail::Failure::current();
  }
  while (failed_ != nullptr) delete std::exchange(failed_, failed_->older);
  return combined;
}

Coro<> TaskGroup::run(Coro<> body) {
  const Outcome<> of_body = co_await settle(std::move(body));
  detail::Failure result = of_body.failure();
  if (result) abort();
  while (!drained()) {
    const Outcome<> wait = co_await settle(Drain::Description{this});
    if (wait.cancelled() && abort()) result = wait.failure();
  }

  static_cast<void>(parent_.withdraw());
  if (failed_ != nullptr || result.is_error()) {
    result = combine_errors(result);
    detail::renew_cancel(parent_.task());
  }
  co_await detail::fail(std::move(result));
}

}  // namespace weft
