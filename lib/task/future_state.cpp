#include <algorithm>
#include <weft/detail/sched/dispose.hpp>
#include <weft/detail/task/task_state.hpp>

#include "task/blocking_wait.hpp"
#include "task/publish.hpp"
#include "task/report.hpp"

namespace weft::detail {
namespace {

[[gnu::cold]] void report_unretrieved(FutureState& future, Scheduler* executor) noexcept {
  ExceptionReport unretrieved{{}, future.slot().failure.exception(), {}};
  try {
    const TaskState* const task = future.as_task();
    if (task != nullptr) unretrieved.task_name = task->name();
    unretrieved.message = "nobody retrieved the exception of " +
                          (task != nullptr ? "task " + unretrieved.task_name : "a future");
  } catch (const std::bad_alloc&) {
    unretrieved.message = "unretrieved";  // Short enough to need no memory.
  }
  report(executor, unretrieved);
}

}  // namespace

// The value may hold another future, and so on without end.
void FutureState::destroy() noexcept {
  if (slot_->failure.is_error() && !retrieved_.load(kRelaxed)) [[unlikely]] {
    report_unretrieved(*this, reporter_ ? &reporter_->scheduler : thread_state.scheduler);
  }
  dispose(this, [](void* state) noexcept { delete static_cast<FutureState*>(state); });
}

void FutureState::publish() noexcept { publish_through(kDeliver); }

void FutureState::publish_to_run_next() noexcept {
  WorkerQueues* const worker = thread_state.worker;
  // Below a strand, the deque's newest entry must stay the one that its gather pushed.
  if (worker == nullptr || running.strand != nullptr) return publish();
  publish_through([worker](Listener& listener) {
    if (listener.scheduler != thread_state.scheduler) return kDeliver(listener);
    observe_wake(listener);
    worker->offer(worker->forks, listener);
  });
}

bool FutureState::fail(Claim how, const Failure& failure) noexcept {
  if (!claim(how)) return false;
  slot_->failure = failure;
  publish();
  return true;
}

FutureState::OnCancel FutureState::begin_cancel(const Failure& reason,
                                                CancelScope& /*scope*/) noexcept {
  return fail(Claim::kCancelled, reason) ? OnCancel::kAccepted : OnCancel::kDeclined;
}

void FutureState::subscribe(Listener& listener) noexcept {
  if (!listen(listener, Order::kKept)) kDeliver(listener);
}

// A sweep takes as many withdrawals as the last one left nodes, which makes removal amortised O(1)
// and keeps the withdrawn nodes from outnumbering the others for long.
void FutureState::note_withdrawal() noexcept {
  if (withdrawals_until_sweep_.fetch_sub(1, kRelaxed) > 0) return;
  std::int32_t kept = 0;
  const auto remove = [&kept](Listener& node) {
    const bool gone = node.scheduler == nullptr && static_cast<Watcher&>(node).leave_if_withdrawn();
    kept += gone ? 0 : 1;
    return gone;
  };
  if (listeners_.sweep(remove, kDeliver)) withdrawals_until_sweep_.store(kept, kRelaxed);
}

bool FutureState::evict(Listener& listener) noexcept {
  bool found = false;
  const auto remove = [&](Listener& node) { return &node == &listener && (found = true); };
  for (unsigned round = 0; !listeners_.sweep(remove, kDeliver) && !published(); ++round) {
    back_off(round);
  }
  return found;
}

void FutureState::await_publication() const {
  if (!done()) throw InvalidStateError("weft: the future is not done yet");
  for (unsigned round = 0; !published(); ++round) back_off(round);
}

void FutureState::block() {
  if (done()) return;
  check_may_block("get");
  if (TaskState* const task = as_task()) task->check_process();
  const BlockingWait wait(*this);
}

void FutureState::refuse_second_reader() {
  throw InvalidStateError("weft: the result cannot be copied, and another reader has taken it");
}

}  // namespace weft::detail
