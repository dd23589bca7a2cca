#include <memory>
#include <stdexcept>
#include <weft/detail/compose/coro_block.hpp>
#include <weft/detail/compose/fork.hpp>
#include <weft/detail/task/future_wait.hpp>

namespace weft::detail {

/// A Fork's gather, with the wait of its parent. The values are in the parent's frame.
class ForkPlan::Join final : public WithSlot<void, GatherState> {
 public:
  Join(GatherMode mode, std::size_t forked, const FutureState* origin = nullptr) noexcept
      : WithSlot(mode, forked), origin_(static_cast<const Join*>(origin)) {}

  /// Whether a gather further up is stopping, and the cancel is still on its way here. It passes
  /// from worker to worker as each one leaves its native stack.
  [[nodiscard]] bool expects_cancel() const noexcept {
    constexpr int kFarthest = 64;
    const Join* above = origin_;
    for (int steps = 0; above != nullptr && steps < kFarthest; ++steps, above = above->origin_) {
      if (above->stopping()) return !stopping();
    }
    return false;
  }

  bool stop_awaiting(FutureState& /*writes to the parent's frame*/) noexcept override {
    return false;
  }

  struct ParentWait final : FutureWait {
    explicit ParentWait(Join& join) noexcept : FutureWait(join) {}
    using Wait::suspend;
  } parent{*this};

 private:
  void collect(const Child* /*first*/) override {}

  const Join* origin_;  // It cannot end before this one.
};

/// Children that have not started, as a job. Whoever takes it from a deque owns it, and them.
struct ForkPlan::Span : Timer, Cached {
  Span(const ForkPlan& whole, std::uint32_t from, std::uint32_t to) noexcept
      : Timer(&run_apart, Kind::kOrdinary), plan(whole), first(from), end(to) {}

  // It was stolen, or left on the deque when its parent suspended.
  static void run_apart(Job& job, Fate /*always runs*/) noexcept {
    if (observer_runs(job, Observer::Turn::kOfForks)) return;
    static_cast<Span&>(job).run_here();
  }

  void run_here() noexcept {
    const ForkPlan whole = plan;
    Join& gather = whole.shared_state();
    // Or the workers that a cancel frees would steal ever deeper branches ahead of it.
    if (gather.expects_cancel() && patience-- > 0) {
      deadline = thread_state.scheduler->now() + std::chrono::milliseconds(1);
      return thread_state.scheduler->arm(*this);
    }
    Strand strand(nullptr, nullptr);
    strand.context = whole.home_->context;
    strand.gather.store(&gather, kRelaxed);
    std::uint32_t started = 0;
    {
      const RunningScope scope(&strand, strand.context, &gather);
      started = whole.run_spans(this);
    }
    gather.release_holds(started);  // The parent's frame may be gone after this.
  }

  ForkPlan plan;
  std::uint32_t first;
  std::uint32_t end;
  int patience = 1000;
};

namespace {

/// Whether a gather must leave the native stack before it starts another child: for a cancel to
/// take its way down, or for other jobs to have their turn.
bool must_unwind(const Strand* strand) noexcept {
  return thread_state.worker->slice_is_over() || cancel_is_due(strand);
}

}  // namespace

void refuse_too_many_children() {
  throw std::length_error("weft: a gather has fewer than 2^31 children");
}

bool ForkPlan::start(Resumer next) const noexcept {
  if (count_ == 0) return false;
  WorkerQueues* const worker = thread_state.worker;
  if (worker == nullptr) return start_as_tasks(next);

  Span& all = make_span(0, count_);
  const Strand* const parent = home_->outer;
  if (stack_is_deep() || (thread_state.budget < 0 ? must_unwind(parent) : cancel_is_due(parent))) {
    Join& gather = shared_state();
    worker->offer(worker->forks, all);
    gather.release_holds(1);
    return gather.parent.suspend(next);
  }
  running.strand = home_;
  return join(next, run_spans(&all));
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

bool ForkPlan::after_child_needs_task(Resumer next, Slot<>& result,
                                      std::uint32_t started) const noexcept {
  const bool finished = give_task(children_[started - 1], result);
  if (finished && started < count_ && thread_state.worker->forks.reclaim()) {
    started += run_spans(&make_span(started, count_));
  }
  return join(next, started);
}

// The parent has dealt with `started` children, and waits for whatever is not finished.
bool ForkPlan::join(Resumer next, std::uint32_t started) const noexcept {
  running.strand = home_->outer;
  if (started == count_ && home_->gather.load(kRelaxed) == nullptr) return false;
  Join& gather = shared_state();
  gather.release_holds(started + 1);
  // A failure takes the long way, on which it merges with any cancel that is pending.
  return (!gather.published() || gather.slot().failure) && gather.parent.suspend(next);
}

Failure ForkPlan::take_failure(FutureState& gather) noexcept {
  return Ref<Join>::adopt(&static_cast<Join&>(gather))->parent.take_failure();
}

void ForkPlan::run_apart(std::uint32_t first) const noexcept {
  make_span(first, count_).run_here();
}

ForkPlan::Span& ForkPlan::make_span(std::uint32_t first, std::uint32_t end) const noexcept {
  return *new (Essential{}) Span(*this, first, end);
}

// Runs `span`, and the parts of it that come back from the deque, until a child suspends. Gives the
// number of children that it started or dropped.
std::uint32_t ForkPlan::run_spans(Span* span) const noexcept {
  ForkDeque& forks = thread_state.worker->forks;
  const Position floor = forks.tail();
  const Strand& strand = *running.strand;
  std::uint32_t started = 0;
  while (span != nullptr) {
    const FutureState* const gather = strand.gather.load(kAcquire);
    if (gather != nullptr && gather->stopping()) {
      started += span->end - span->first;
      drop(span->first, span->end);
      delete span;
    } else {
      ++started;
      Frame& child = take_first(*span);
      Slot<>& result = *child.slot;
      child.resume();
      if (needs_task(strand, result) && !give_task(&child, result)) break;
      if (--thread_state.budget < 0 && must_unwind(&strand)) break;
    }
    span = distance(floor, forks.tail()) > 0 ? static_cast<Span*>(forks.pop()) : nullptr;
  }
  return started;
}

// Offers all but the span's first child to thieves.
Frame& ForkPlan::take_first(Span& span) const noexcept {
  WorkerQueues& worker = *thread_state.worker;
  while (span.end - span.first > kLongestRun) {
    const std::uint32_t middle = span.first + (span.end - span.first) / 2;
    worker.offer(worker.forks, make_span(middle, std::exchange(span.end, middle)));
  }
  Frame& child = *children_[span.first++];
  span.first < span.end ? worker.offer(worker.forks, span) : delete &span;
  return child;
}

void ForkPlan::drop(std::uint32_t first, std::uint32_t end) const noexcept {
  for (; first < end; ++first) children_[first]->drop();
}

// True if the child has finished.
bool ForkPlan::give_task(Frame* child, Slot<>& result) const noexcept {
  if (running.resume_at) child->caller = nullptr;  // Otherwise the frame is gone.
  Strand& strand = *running.strand;
  Ref<ChildTask> reference = ChildTask::take_over(strand, result);
  ChildTask& task = *reference;  // The gather keeps it, and this runner holds the gather open.
  shared_state().adopt(std::move(reference));
  return task.end_first_turn(strand);
}

ForkPlan::Join& ForkPlan::shared_state() const noexcept {
  FutureState* existing = home_->gather.load(kAcquire);
  if (existing != nullptr) return static_cast<Join&>(*existing);
  auto fresh = std::unique_ptr<Join>(new (Essential{}) Join(mode_, count_, home_->origin));
  const bool first = home_->gather.compare_exchange_strong(existing, fresh.get(), kAcqRel);
  return first ? *fresh.release() : static_cast<Join&>(*existing);
}

}  // namespace weft::detail
