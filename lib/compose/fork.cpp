#include <stdexcept>
#include <weft/detail/compose/fork.hpp>
#include <weft/detail/compose/coro_block.hpp>
#include <weft/detail/task/future_wait.hpp>

namespace weft::detail {

/// A Fork's gather, with the wait of its parent. The values are in the parent's frame.
class Fork::Join final : public WithSlot<void, GatherState> {
 public:
  Join(GatherMode mode, std::size_t forked) noexcept : WithSlot(mode, forked) {}

  struct ParentWait final : FutureWait {
    explicit ParentWait(Join& join) noexcept : FutureWait(join) {}
    using Wait::suspend;
  } parent{*this};

 private:
  void collect(const Child* /*first*/) override {}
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

bool Fork::start_with_care(Resumer next) noexcept {
  if (count_ == 0) return false;
  WorkerQueues* const worker = thread_state.worker;
  if (worker == nullptr) return start_as_tasks(next);

  rest_.first = 0;
  Strand* const parent = running.strand;
  if (stack_is_deep() || (thread_state.budget < 0 ? must_unwind(parent) : cancel_is_due(parent))) {
    Join& gather = shared_state();
    worker->offer(worker->forks, rest_);
    gather.release_holds(1);
    return gather.parent.suspend(next);
  }
  Strand strand{.task = nullptr, .outer = parent, .brood = this};
  running.strand = &strand;
  const std::uint32_t started = run_spans(&rest_, worker->forks.tail());
  running.strand = parent;
  return join(next, started);
}

bool Fork::start_as_tasks(Resumer next) noexcept {
  Join& gather = *new (Essential{}) Join(mode_, 0);
  state.store(&gather, kRelaxed);
  for (rest_.first = 0; rest_.first < count_; ++rest_.first) {
    Frame& child = *children_[rest_.first];
    try {
      Ref<ChildTask> task = ChildTask::make(*thread_state.scheduler, *child.slot);
      task->launch(child, false);
      gather.adopt(std::move(task));
    } catch (const std::bad_alloc&) {
      gather.abort(Failure::current());
      drop(rest_);
      break;
    }
  }
  gather.seal();
  return gather.parent.suspend(next);
}

// Goes on from the middle of start(), where a child has returned and needs a task.
bool Fork::carry_on(Resumer next, Slot<>& result, std::uint32_t started) noexcept {
  if (give_task(children_[started - 1], result) && started < count_) {
    ForkDeque& forks = thread_state.worker->forks;
    auto* const rest = static_cast<Span*>(forks.pop());
    started += run_spans(rest, forks.tail());
  }
  running.strand = running.strand->outer;
  return join(next, started);
}

// The parent has dealt with `started` children, and waits for whatever is not finished.
bool Fork::join(Resumer next, std::uint32_t started) noexcept {
  if (started == count_ && state.load(kRelaxed) == nullptr) return false;
  Join& gather = shared_state();
  gather.release_holds(started + 1);
  // A failure takes the long way, on which it merges with any cancel that is pending.
  return (!gather.published() || gather.slot().failure) && gather.parent.suspend(next);
}

Failure Fork::take_failure_from_state() noexcept {
  const auto gather = Ref<Join>::adopt(static_cast<Join*>(state.load(kRelaxed)));
  return gather->parent.take_failure();
}

// A span that was stolen, or left on the deque when its parent suspended.
void Fork::run_apart(Job& job, Fate /*always runs*/) noexcept {
  if (observer_runs(job, Observer::Turn::kOfForks)) return;
  auto& span = static_cast<Span&>(job);
  Fork& fork = span.fork;
  Join& gather = fork.shared_state();
  std::uint32_t started = 0;
  {
    Strand strand{.task = nullptr, .outer = nullptr, .brood = &fork};
    const RunningScope scope(&strand, fork.context);
    started = fork.run_spans(&span, thread_state.worker->forks.tail());
  }
  gather.release_holds(started);  // The fork may be gone after this.
}

// Runs `span`, and those that it leaves on the deque above `floor`, until a child suspends. Gives
// the number of children that it started or dropped.
std::uint32_t Fork::run_spans(Span* span, Position floor) noexcept {
  ForkDeque& forks = thread_state.worker->forks;
  const Strand& strand = *running.strand;
  std::uint32_t started = 0;
  while (span != nullptr) {
    const FutureState* const gather = state.load(kAcquire);
    if (gather != nullptr && gather->stopping()) {
      started += drop(*span);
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
Frame& Fork::take_first(Span& span) noexcept {
  WorkerQueues& worker = *thread_state.worker;
  while (span.end - span.first > kLongestRun) {
    Span& upper = *new (Essential{}) Span(*this);
    upper.end = span.end;
    upper.first = span.end = span.first + (span.end - span.first) / 2;
    worker.offer(worker.forks, upper);
  }
  Frame& child = *children_[span.first++];
  span.first < span.end ? worker.offer(worker.forks, span) : retire(span);
  return child;
}

std::uint32_t Fork::drop(Span& span) noexcept {
  const std::uint32_t count = span.end - span.first;
  for (std::uint32_t i = span.first; i < span.end; ++i) children_[i]->drop();
  retire(span);
  return count;
}

void Fork::retire(Span& span) noexcept {
  if (&span != &rest_) delete &span;
}

// True if the child has finished.
bool Fork::give_task(Frame* child, Slot<>& result) noexcept {
  if (running.resume_at) child->caller = nullptr;  // Otherwise the frame is gone.
  Strand& strand = *running.strand;
  Ref<ChildTask> reference = ChildTask::take_over(strand, result);
  ChildTask& task = *reference;  // The gather keeps it, and this runner holds the gather open.
  shared_state().adopt(std::move(reference));
  return task.end_first_turn(strand);
}

Fork::Join& Fork::shared_state() noexcept {
  FutureState* existing = state.load(kAcquire);
  if (existing != nullptr) return static_cast<Join&>(*existing);
  auto* const fresh = new (Essential{}) Join(mode_, count_);
  if (state.compare_exchange_strong(existing, fresh, kAcqRel)) return *fresh;
  delete fresh;
  return static_cast<Join&>(*existing);
}

}  // namespace weft::detail
