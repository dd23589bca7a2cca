#include <memory>
#include <optional>
#include <stdexcept>
#include <weft/detail/compose/coro_block.hpp>
#include <weft/detail/compose/fork.hpp>

#include "compose/fork_state.hpp"

namespace weft::detail {

/// How far one thread has come with the children.
struct ForkPlan::Progress {
  Resumer parent;                 // Null for children that run apart from it.
  std::uint32_t started;          // Or dropped.
  std::optional<Position> floor;  // Of its spans in the deque. None while the Fork is the job.
};

/// A gather that has left a stack that was too deep. It stands in as the caller of its running
/// child, if it has begun one, and does what the gather would have done when that returned.
struct ForkPlan::Bookmark : Detour, Cached {
  Bookmark(const ForkPlan& whole, Progress so_far, Frame* child) noexcept
      : Detour{&go_on, child}, plan(whole), progress(so_far) {
    plan.home_->bookmark = this;
    if (child == nullptr) return;
    child->caller = *this;
    result = child->slot;
  }

  static Resumer go_on(Detour& detour) noexcept {
    const std::unique_ptr<Bookmark> mark(static_cast<Bookmark*>(&detour));
    return mark->parent_suspends() ? nullptr : mark->progress.parent;
  }

  [[nodiscard]] bool parent_suspends() const noexcept {
    const auto [parent, started, floor] = progress;
    if (!floor) return plan.after_child(parent, *result, started);
    return plan.run_and_join(frame != nullptr ? plan.span_after(frame, *result, *floor)
                                              : &plan.make_span(0, plan.count_),
                             progress);
  }

  ForkPlan plan;
  Progress progress;
  Slot<>* result = nullptr;
};

/// Children that have not started, as a job. Whoever takes it from a deque owns it, and them.
struct ForkPlan::Span : Timer, Cached {
  Span(const ForkPlan& whole, std::uint32_t from, std::uint32_t to, Join* kept_by) noexcept
      : Timer(&run_apart, Kind::kOrdinary), plan(whole), first(from), end(to), branch(kept_by) {}

  // It was stolen, or left on the deque when its parent suspended.
  static void run_apart(Job& job, Fate /*always runs*/) noexcept {
    if (observer_runs(job, Observer::Turn::kOfForks)) return;
    static_cast<Span&>(job).run_here();
  }

  void run_here() noexcept {
    const ForkPlan whole = plan;
    // Or the workers that a cancel frees would steal ever deeper subtrees ahead of it.
    if (holder().expects_cancel() && patience-- > 0) {
      deadline = thread_state.scheduler->now() + std::chrono::milliseconds(1);
      return thread_state.scheduler->arm(*this);
    }
    // A long span that has moved gets a branch, so that two workers do not report to one gather.
    const unsigned here = thread_state.worker->lane;
    if (std::exchange(lane, here) != here && end - first > kLongestRun) {
      branch = &holder().branch_off(plan.mode_, end - first);
    }
    Join& gather = holder();
    Strand strand(nullptr, nullptr);
    strand.context = whole.home_->context;
    strand.gather.store(&gather, kRelaxed);
    Progress progress{nullptr, 0, thread_state.worker->forks.tail()};
    {
      const RunningScope scope(&strand, strand.context, &gather);
      whole.run_spans(this, progress);
    }
    gather.release_holds(progress.started);  // The parent's frame may be gone after this.
  }

  [[nodiscard]] Join& holder() const noexcept {
    return branch != nullptr ? *branch : plan.state_in(*plan.home_);
  }

  ForkPlan plan;
  std::uint32_t first;
  std::uint32_t end;
  Join* branch;  // Null if the children are the gather's own.
  unsigned lane = thread_state.worker->lane;
  int patience = 1000;
};

namespace {

/// Whether a gather must leave the native stack before it starts another child: for a cancel to
/// take its way down, or for other jobs to have their turn.
bool must_unwind(const Strand* strand) noexcept {
  return thread_state.worker->slice_is_over() || cancel_is_due(strand);
}

/// Spends a step. A reason to unwind is found again by the next, in case this gather has ended.
bool step_must_unwind() noexcept {
  if (--thread_state.budget >= 0 || !must_unwind(running.strand)) return false;
  thread_state.budget = 0;
  return true;
}

Job* pop_fork_above(Position floor) noexcept {
  ForkDeque& forks = thread_state.worker->forks;
  return distance(floor, forks.tail()) > 0 ? forks.pop() : nullptr;
}

}  // namespace

void refuse_too_many_children() {
  throw std::length_error("weft: a gather has fewer than 2^31 children");
}

bool ForkPlan::start(Resumer next) const noexcept {
  if (count_ == 0) return false;
  WorkerQueues* const worker = thread_state.worker;
  if (worker == nullptr) return start_as_tasks(next);

  const Strand* const parent = home_->outer;
  if (thread_state.budget < 0 ? must_unwind(parent) : cancel_is_due(parent)) {
    Join& gather = state_in(*home_);
    worker->offer(worker->forks, make_span(0, count_));
    gather.release_holds(1);
    return gather.parent.suspend(next);
  }
  running.strand = home_;
  const Progress none{next, 0, worker->forks.tail()};
  if (!stack_is_deep()) return run_and_join(&make_span(0, count_), none);
  running.resume_at = *new (Essential{}) Bookmark(*this, none, nullptr);
  return true;
}

bool ForkPlan::start_as_tasks(Resumer next) const noexcept {
  Join& gather = *new (Essential{}) Join(mode_, 0);
  home_->gather.store(&gather, kRelaxed);
  std::uint32_t started = 0;
  try {
    for (; started < count_; ++started) {
      Frame& child = *children_[started];
      Ref<ChildTask> task = ChildTask::make(*thread_state.scheduler, *child.slot);
      task->launch(child, false);
      gather.adopt(std::move(task));
    }
  } catch (const std::bad_alloc&) {
    gather.abort(Failure::current());
    drop(started, count_);
  }
  gather.seal();
  return gather.parent.suspend(next);
}

bool ForkPlan::after_child(Resumer next, Slot<>& result, std::uint32_t started) const noexcept {
  Frame* const child = children_[started - 1];
  if (ran_out_of_stack()) {
    new (Essential{}) Bookmark(*this, {next, started, std::nullopt}, child);
    return true;
  }
  ForkDeque& forks = thread_state.worker->forks;
  if (settle_child(child, result) && started < count_ && forks.reclaim()) {
    return run_and_join(&make_span(started, count_), {next, started, forks.tail()});
  }
  return join(next, started);
}

bool ForkPlan::run_and_join(Span* span, Progress progress) const noexcept {
  return run_spans(span, progress) || join(progress.parent, progress.started);
}

// The parent has dealt with `started` children, and waits for whatever is not finished.
bool ForkPlan::join(Resumer next, std::uint32_t started) const noexcept {
  running.strand = home_->outer;
  // Even with nothing to wait for it spends a step, since the way back up a chain starts no gather.
  const bool needs_no_state = started == count_ && home_->gather.load(kRelaxed) == nullptr;
  if (needs_no_state && !step_must_unwind()) return false;
  Join& gather = state_in(*home_);
  gather.release_holds(started + 1);
  // A failure takes the long way, on which it merges with any cancel that is pending.
  const bool waits =
      needs_no_state || !gather.published() || gather.slot().failure || step_must_unwind();
  return waits && gather.parent.suspend(next);
}

Failure ForkPlan::take_failure(FutureState& gather) noexcept {
  return Ref<Join>::adopt(&static_cast<Join&>(gather))->parent.take_failure();
}

void ForkPlan::run_apart(std::uint32_t first) const noexcept {
  make_span(first, count_).run_here();
}

ForkPlan::Span& ForkPlan::make_span(std::uint32_t first, std::uint32_t end,
                                    Join* branch) const noexcept {
  return *new (Essential{}) Span(*this, first, end, branch);
}

// Runs `span`, and the parts of it that come back from the deque, until a child suspends. True if
// it has left a bookmark instead, which suspends the parent.
bool ForkPlan::run_spans(Span* span, Progress& progress) const noexcept {
  const Strand& strand = *running.strand;
  while (span != nullptr) {
    const FutureState* const gather = strand.gather.load(kAcquire);
    if (gather != nullptr && gather->stopping()) {
      progress.started += span->end - span->first;
      drop(span->first, span->end);
      delete span;
      span = static_cast<Span*>(pop_fork_above(*progress.floor));
      continue;
    }
    ++progress.started;
    Frame& child = take_first(*span);
    Slot<>& result = *child.slot;
    child.resume();
    if (ran_out_of_stack()) [[unlikely]] {
      if (progress.parent) {
        new (Essential{}) Bookmark(*this, progress, &child);
        return true;
      }
      child.caller = nullptr;
      advance(std::exchange(running.resume_at, nullptr), strand);
    }
    span = span_after(&child, result, *progress.floor);
  }
  return false;
}

// What to run once `child` has returned, if anything.
ForkPlan::Span* ForkPlan::span_after(Frame* child, Slot<>& result, Position floor) const noexcept {
  if (!settle_child(child, result) || step_must_unwind()) return nullptr;
  return static_cast<Span*>(pop_fork_above(floor));
}

// Offers all but the span's first child to thieves.
Frame& ForkPlan::take_first(Span& span) const noexcept {
  WorkerQueues& worker = *thread_state.worker;
  while (span.end - span.first > kLongestRun) {
    const std::uint32_t middle = span.first + (span.end - span.first) / 2;
    worker.offer(worker.forks, make_span(middle, std::exchange(span.end, middle), span.branch));
  }
  Frame& child = *children_[span.first++];
  span.first < span.end ? worker.offer(worker.forks, span) : delete &span;
  return child;
}

void ForkPlan::drop(std::uint32_t first, std::uint32_t end) const noexcept {
  for (; first < end; ++first) children_[first]->drop();
}

// Gives a child that has returned a task, if it needs one. True if it has finished.
bool ForkPlan::settle_child(Frame* child, Slot<>& result) const noexcept {
  Strand& strand = *running.strand;
  if (!needs_task(strand, result)) return true;
  if (running.resume_at) child->caller = nullptr;  // Otherwise the frame is gone.
  Ref<ChildTask> reference = ChildTask::take_over(strand, result);
  ChildTask& task = *reference;  // The gather keeps it, and this runner holds the gather open.
  state_in(strand).adopt(std::move(reference));
  return task.end_first_turn(strand);
}

ForkPlan::Join& ForkPlan::state_in(Strand& strand) const noexcept {
  FutureState* existing = strand.gather.load(kAcquire);
  if (existing != nullptr) return static_cast<Join&>(*existing);
  auto fresh = std::unique_ptr<Join>(new (Essential{}) Join(mode_, count_, home_->origin));
  const bool first = strand.gather.compare_exchange_strong(existing, fresh.get(), kAcqRel);
  return first ? *fresh.release() : static_cast<Join&>(*existing);
}

}  // namespace weft::detail
