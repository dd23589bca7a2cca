#include <absl/cleanup/cleanup.h>

#include <mutex>
#include <weft/detail/compose/gather_state.hpp>
#include <weft/detail/sched/dispose.hpp>

#include "task/future_set.hpp"

namespace weft::detail {

// A forked child tells its gather on the spot, which wakes only the parent. Any other goes through
// the queue: on a loop for asyncio's order, and everywhere because gathers can form a long chain.
GatherState::Child::Child(GatherState& gather, Ref<FutureState> child) noexcept
    : Watcher(&take_turn, gather.forked_ ? nullptr : &gather.executor_->scheduler),
      future(std::move(child)),
      gather_(gather) {}

void GatherState::Child::take_turn(Job& job, Fate fate) noexcept {
  auto& child = static_cast<Child&>(job);
  if (fate == Fate::kRun) return child.notify();
  // The executor is gone, but someone on another one may be waiting.
  dispose(&child, [](void* orphan) noexcept { static_cast<Child*>(orphan)->notify(); });
}

void GatherState::Child::notify() noexcept { gather_.handle(*this); }

GatherState::GatherState(GatherMode mode, std::size_t forked, GatherState* trunk) noexcept
    : FutureState(2),
      mode_(mode),
      forked_(forked != 0),
      unfinished_(forked + 1),
      executor_(forked_ ? SchedulerRef() : thread_state.scheduler->share()),
      trunk_(trunk) {}

void GatherState::adopt(Ref<FutureState> future) noexcept {
  Child& child = *new (Essential{}) Child(*this, std::move(future));
  unfinished_.fetch_add(1, kRelaxed);
  Failure stop_reason;
  {
    const std::lock_guard guard(lock_);
    (last_ != nullptr ? last_->sibling : first_) = &child;
    last_ = &child;
    stop_reason = stop_reason_;
  }
  if (stop_reason) child.future->cancel(stop_reason);
  if (child.future->listen(child, Order::kAny)) return;
  if (forked_) return handle(child);
  child.was_done = true;
}

void GatherState::seal() noexcept {
  for (Child* child = first_; child != nullptr; child = child->sibling) {
    if (child->was_done) handle(*child);
  }
  release_holds(1);
}

void GatherState::abort(Failure error) noexcept {
  CancelScope children;
  {
    const std::lock_guard guard(lock_);
    if (!std::exchange(failed_, true)) error_ = std::move(error);
    if (!stopping()) stop_children(Failure::cancellation(), children);
  }
  cancel_children(children);
}

void GatherState::handle(Child& child) noexcept {
  FutureState& future = *child.future;
  if (trunk_ != nullptr) {
    if (future.slot().failure) trunk_->adopt(child.future);
  } else if (mode_ != GatherMode::kReturnExceptions && future.slot().failure) {
    bool first = false;
    CancelScope rest;
    {
      const std::lock_guard guard(lock_);
      first = !std::exchange(failed_, true);
      if (first && mode_ == GatherMode::kCancelRest) {
        if (!future.cancelled()) error_ = future.retrieve_failure();
        // A second request would cut their clean-up short.
        if (!stopping()) stop_children(Failure::cancellation(), rest);
      }
    }
    cancel_children(rest);
    if (first && mode_ == GatherMode::kKeepRunning) {
      fail(Claim::kFinished, future.retrieve_failure());
    }
  }
  release_holds(1);
}

void GatherState::release_holds(std::size_t count) noexcept {
  if (unfinished_.fetch_sub(count, kAcqRel) == count) finish();
}

void GatherState::finish() noexcept {
  const bool ended_early = done();
  if (!ended_early) claim_uncontested(write_result());
  if (!ended_early && slot().failure.is_error()) report_to(executor_);
  // Before the waiter goes on, so that the errors that it will not get have been reported.
  while (first_ != nullptr) delete std::exchange(first_, first_->sibling);
  if (!ended_early) forked_ ? publish_to_run_next() : publish();
  release();
}

GatherState::Claim GatherState::write_result() noexcept {
  if (trunk_ != nullptr) return Claim::kFinished;
  Failure& failure = slot().failure;
  if (error_) {
    failure = std::move(error_);
  } else if (mode_ == GatherMode::kCancelRest && (failed_ || cancel_accepted_)) {
    failure = cancel_accepted_ ? cancel_reason_ : Failure::cancellation();
    return Claim::kCancelled;
  } else if (cancel_accepted_) {
    // CPython's gather ends with the CancelledError of its last child as an exception.
    const bool last_says = !forked_ && last_->future->cancelled();
    failure = last_says ? last_->future->slot().failure
              : forked_ ? cancel_reason_
                        : Failure::cancellation();
  } else {
    try {
      collect(first_);
      for (Child* child = first_; child != nullptr; child = child->sibling) {
        static_cast<void>(child->future->retrieve_failure());
      }
    } catch (...) {
      failure = Failure::current();
    }
  }
  return Claim::kFinished;
}

// The caller holds `lock_`. Children in `scope` get the request from the caller; later ones, as
// they are adopted or as they notice `stopping_`.
void GatherState::stop_children(const Failure& reason, CancelScope& scope) noexcept {
  if (!stop_reason_) stop_reason_ = reason;
  stopping_.store(true, kRelaxed);
  scope.next = first_;
  scope.last = last_;
  // CPython's gather cancels a future as often as it is named; the default mode, once.
  if (mode_ != GatherMode::kCancelRest || forked_ || first_ == last_) return;
  FutureSet seen;
  for (Child* child = first_; child != nullptr; child = child->sibling) {
    child->repeated.store(!seen.insert(child->future.get()).second, kRelaxed);
  }
}

void GatherState::cancel_children(CancelScope scope) noexcept {
  while (FutureState* const child = next_to_cancel(scope)) child->cancel(Failure::cancellation());
}

bool GatherState::try_hold() noexcept {
  std::size_t unfinished = unfinished_.load(kRelaxed);
  do {
    if (unfinished == 0 || done()) return false;
  } while (!unfinished_.compare_exchange_weak(unfinished, unfinished + 1, kRelaxed));
  return true;
}

const char* GatherState::list_awaited(FutureList& awaited) {
  if (try_hold()) {
    const absl::Cleanup let_go = [this] { release_holds(1); };
    FutureList branches;
    std::unique_lock guard(lock_);
    for (Child* child = first_; child != nullptr; child = child->sibling) {
      // The other children of a forked gather are tasks.
      (forked_ && child->future->as_task() == nullptr ? branches : awaited)
          .push_back(child->future);
    }
    guard.unlock();
    for (const Ref<FutureState>& branch : branches) branch->list_awaited(awaited);
  }
  return "a gather";
}

GatherState::OnCancel GatherState::begin_cancel(const Failure& reason,
                                                CancelScope& scope) noexcept {
  if (!try_hold()) return OnCancel::kDeclined;
  const std::lock_guard guard(lock_);
  stop_children(reason, scope);
  scope.accepted = forked_;
  return OnCancel::kDescend;
}

FutureState* GatherState::next_to_cancel(CancelScope& scope) noexcept {
  while (auto* const child = static_cast<Child*>(scope.next)) {
    scope.next = child != scope.last ? child->sibling : nullptr;
    if (!child->repeated.load(kRelaxed)) return child->future.get();
  }
  return nullptr;
}

bool GatherState::stop_awaiting(FutureState& future) noexcept {
  std::size_t evicted = 0;
  for (Child* child = first_; child != nullptr; child = child->sibling) {
    if (child->future.get() == &future && future.evict(*child)) ++evicted;
  }
  if (evicted != 0) release_holds(evicted);  // The cancel's own hold remains.
  return evicted != 0;
}

bool GatherState::end_cancel(const Failure& reason, bool accepted) noexcept {
  if (accepted) {
    Failure last_reason = reason;
    const std::lock_guard guard(lock_);
    cancel_accepted_ = true;
    std::swap(cancel_reason_, last_reason);
  }
  release_holds(1);
  return accepted;
}

}  // namespace weft::detail
