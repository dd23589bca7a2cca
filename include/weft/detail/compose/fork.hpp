#pragma once

#include <cstdint>
#include <memory>
#include <weft/detail/compose/gather_state.hpp>
#include <weft/detail/sched/opaque.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

/// Everything that a Fork does off its fast path. It is made on demand, and is cheap to copy.
class ForkPlan {
 public:
  /// A longer run of children is split in halves, so that a thief finds something large that lies
  /// still.
  static constexpr std::uint32_t kLongestRun = 16;

  /// Each child has its `slot`. `home` is the strand in the parent's frame.
  ForkPlan(Strand& home, GatherMode mode, Frame* const* children, std::uint32_t count) noexcept
      : home_(&home), children_(children), count_(count), mode_(mode) {}

  // These end an operation's `start`, and say whether the parent has suspended.
  bool start(Resumer next) const noexcept;
  bool after_child(Resumer next, Slot<>& result, std::uint32_t started) const noexcept;
  bool join(Resumer next, std::uint32_t started) const noexcept;

  /// For whoever has taken the children from `first` on out of a deque.
  void run_apart(std::uint32_t first) const noexcept;

  [[nodiscard]] static Failure take_failure(FutureState& gather) noexcept;

  [[nodiscard]] static bool needs_task(const Strand& strand, const Slot<>& result) noexcept {
    return strand.task != nullptr || running.resume_at || result.failure;
  }

 private:
  class Join;
  struct Span;
  struct Progress;
  struct Bookmark;

  bool start_as_tasks(Resumer next) const noexcept;
  [[nodiscard]] Span& make_span(std::uint32_t first, std::uint32_t end,
                                Join* branch = nullptr) const noexcept;
  bool run_and_join(Span* span, Progress progress) const noexcept;
  bool run_spans(Span* span, Progress& progress) const noexcept;
  Span* span_after(Frame* child, Slot<>& result, Position floor) const noexcept;
  Frame& take_first(Span& span) const noexcept;
  void drop(std::uint32_t first, std::uint32_t end) const noexcept;
  bool settle_child(Frame* child, Slot<>& result) const noexcept;
  Join& state_in(Strand& strand) const noexcept;

  Strand* home_;
  Frame* const* children_;
  std::uint32_t count_;
  GatherMode mode_;
};

/// The operation of an awaited gather whose children are all plain coroutines.
///
/// On a pool it offers the later children to thieves, as one job, and runs the first nested on the
/// native stack. If each ends there with a value, the parent goes on and no task or future has been
/// made. Anything else (a theft, a failure, a suspension, a child that asks for its task) makes a
/// GatherState, gives the child concerned a task, and has the parent wait. That in turn is a
/// suspension to the gather above, so the whole stack becomes ordinary tasks, linked for
/// cancellation. A stack that is merely too deep is unwound without any. On a loop, every child
/// gets a task at the start.
///
/// `Self` has `kIsPair`, `size()`, `frames()` and `slot_of(child)`. Each store here shows in the
/// time of a call.
template <class Self, GatherMode kMode>
class Fork : Job, public Pinned {
 public:
  /// Runs or drops every child.
  [[gnu::always_inline]] bool start(Resumer next) noexcept {
    // Hides that this is in the coroutine's frame. Otherwise the compiler computes the address of
    // each member once for the whole coroutine, and spills them all.
    return opaque(this)->run_children(next);
  }

  [[gnu::always_inline]] Failure take_failure() noexcept {
    FutureState* const gather = strand_.gather.load(kRelaxed);
    if (gather == nullptr) [[likely]] {
      return {};
    }
    return ForkPlan::take_failure(*gather);
  }

 private:
  friend Self;

  Fork() noexcept : Job(&run_offered) {}

  Self& self() noexcept { return static_cast<Self&>(*this); }
  ForkPlan plan() noexcept { return {strand_, kMode, self().frames(), self().size()}; }

  [[gnu::always_inline]] bool run_children(Resumer next) noexcept {
    WorkerQueues* const worker = thread_state.worker;
    Strand* const parent = running.strand;
    strand_.outer = parent;
    strand_.context = running.context;
    strand_.origin = running.origin;
    if (worker == nullptr || self().size() - 1 >= ForkPlan::kLongestRun ||
        --thread_state.budget < 0 || stack_is_deep() || cancel_is_pending(*parent)) [[unlikely]] {
      return start_by_plan(next);
    }
    running.strand = &strand_;
    Frame* const* child = self().frames();
    Frame* const* const last = child + (self().size() - 1);
    if (child != last) {
      if constexpr (!Self::kIsPair) std::construct_at(&running_child_, child);
      worker->offer(worker->forks, *this);
      for (;; ++child) {
        Slot<>& result = self().slot_of(child);
        (*child)->resume();
        if (ForkPlan::needs_task(strand_, result)) [[unlikely]] {
          return after_child(next, child, result);
        }
        if (child + 1 == last) break;
        if (running_child_.exchange(child + 1, kRelaxed) == nullptr) [[unlikely]] {
          return after_theft(next, child);
        }
      }
      if (!worker->forks.reclaim()) [[unlikely]] {
        return after_theft(next, child);
      }
    }
    Slot<>& result = self().slot_of(last);
    (*last)->resume();
    if (ForkPlan::needs_task(strand_, result)) [[unlikely]] {
      return after_child(next, last, result);
    }
    running.strand = strand_.outer;
    return false;
  }

  static bool cancel_is_pending(const Strand& strand) noexcept {
    return strand.task != nullptr && strand.task->word().cancel_pending();
  }

  std::uint32_t started_with(Frame* const* child) noexcept {
    return static_cast<std::uint32_t>(child - self().frames()) + 1;
  }

  // The job is the children after the running one. It stays on offer while the parent steps from
  // child to child, and the two settle on `running_child_` where the thief's share begins. The last
  // child goes with the job itself, so the parent cannot leave while a thief is on its way here.
  static void run_offered(Job& job, Fate /*always runs*/) noexcept {
    auto& fork = static_cast<Fork&>(job);
    if (observer_runs(job, Observer::Turn::kOfForks)) return;
    fork.plan().run_apart(
        Self::kIsPair ? 1 : fork.started_with(fork.running_child_.exchange(nullptr, kRelaxed)));
  }

  [[gnu::noinline]] bool start_by_plan(Resumer next) noexcept { return plan().start(next); }
  [[gnu::noinline]] bool after_theft(Resumer next, Frame* const* child) noexcept {
    return plan().join(next, started_with(child));
  }
  [[gnu::noinline]] bool after_child(Resumer next, Frame* const* child, Slot<>& result) noexcept {
    return plan().after_child(next, result, started_with(child));
  }

  union {
    Atomic<Frame* const*> running_child_;  // Null once the job has been taken. A pair has none.
  };
  Strand strand_{nullptr};
};

}  // namespace weft::detail
