#include <absl/cleanup/cleanup.h>

#include <weft/detail/io/mailbox.hpp>
#include <weft/detail/task/task_state.hpp>
#include <weft/propagate.hpp>
#include <weft/settle.hpp>

namespace weft::detail {

/// Waits for a step or the end.
class Mailbox::Arrival final : public Wait {
 public:
  struct At {
    using Operation = Arrival;
    Mailbox* mailbox;
  };
  using Value = void;

  explicit Arrival(At place) noexcept : mailbox_(*place.mailbox) {}
  bool start(Resumer next) noexcept { return suspend(next); }

 private:
  bool enlist(TaskState& task) noexcept override {
    const std::lock_guard guard(mailbox_.mutex_);
    if (mailbox_.finished_ || !mailbox_.steps_.empty()) return false;
    mailbox_.waiter_ = &task;
    return true;
  }

  bool interrupt(const Failure& reason) noexcept override {
    std::unique_lock lock(mailbox_.mutex_);
    if (mailbox_.waiter_ == nullptr) return false;
    failure = reason;
    mailbox_.notify(std::move(lock));
    return true;
  }

  [[nodiscard]] Blocker blocker() const noexcept override {
    const std::lock_guard guard(mailbox_.mutex_);
    return {.what = "another thread or library", .over = mailbox_.waiter_ == nullptr};
  }

  Mailbox& mailbox_;
};

void Mailbox::push(std::unique_ptr<Step> step) {
  std::unique_lock lock(mutex_);
  if (closed_) return;
  steps_.push_back(std::move(step));
  notify(std::move(lock));
}

void Mailbox::finish(bool succeeded) noexcept {
  std::unique_lock lock(mutex_);
  finished_ = true;
  succeeded_ = succeeded;
  notify(std::move(lock));
}

void Mailbox::notify(std::unique_lock<std::mutex> lock) noexcept {
  TaskState* const task = std::exchange(waiter_, nullptr);
  lock.unlock();
  if (task != nullptr) task->wake();
}

/// True once the operation is over.
bool Mailbox::run_steps() {
  std::unique_lock lock(mutex_);
  Steps due = std::exchange(steps_, {});
  lock.unlock();
  for (auto& step : due) std::exchange(step, nullptr)->run();
  lock.lock();
  return finished_;
}

Coro<> Mailbox::serve() {
  // Steps own the mailbox, so none may be left in it.
  const absl::Cleanup close = [this] {
    Steps unrun;
    const std::lock_guard guard(mutex_);
    closed_ = true;
    unrun.swap(steps_);
  };
  TaskState& task = running_task();
  co_await fail(task.take_pending_cancel());

  Failure cancellation;
  while (!run_steps()) {
    // After every step, as a cancel that falls between two parts of an operation may reach neither.
    if (cancellation) cancel();
    const Outcome<> arrival = co_await settle(Arrival::At{this});
    if (arrival.cancelled()) cancellation = arrival.failure();
  }
  if (!cancellation) co_return;
  if (!succeeded_) co_await fail(cancellation);
  put_cancel_off(task, cancellation);
}

}  // namespace weft::detail
