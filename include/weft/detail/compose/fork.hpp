#pragma once

#include <cstdint>
#include <weft/detail/compose/gather_state.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

/// Runs the children of an awaited gather that are all plain coroutines.
///
/// On a pool it offers the later ones to thieves, and runs the first nested on the native stack. If
/// each ends there with a value, the parent goes on and no task or future has been made. Anything
/// else (a theft, a failure, a suspension, a child that asks for its task) makes a GatherState,
/// gives the child concerned a task, and has the parent wait. That in turn is a suspension to the
/// gather above, so the whole stack becomes ordinary tasks, linked for cancellation.
///
/// On a loop, every child gets a task at the start.
class Fork : public Brood, public Pinned {
 public:
  /// Each child has its `slot` by the time of `start`, which runs or drops them all.
  Fork(GatherMode mode, Frame* const* children, std::uint32_t count) noexcept
      : rest_(*this), children_(children), count_(count), mode_(mode) {}

  /// `kCount` repeats the constructor's count, if that is a constant.
  template <std::uint32_t kCount = 0>
  [[gnu::noinline]] bool start(Resumer next) noexcept {
    const std::uint32_t count = kCount != 0 ? kCount : count_;
    Frame* const* const children = children_;
    WorkerQueues* const worker = thread_state.worker;
    Strand* const parent = running.strand;
    context = running.context;
    rest_.end = count;
    if (worker == nullptr || count > kLongestRun || --thread_state.budget < 0 || stack_is_deep() ||
        (parent->task != nullptr && parent->task->word().cancel_pending())) [[unlikely]] {
      return start_with_care(next);
    }
    Strand strand{.task = nullptr, .outer = parent, .brood = this};
    running.strand = &strand;
    for (std::uint32_t started = 1; started <= count; ++started) {
      Frame& child = *children[started - 1];
      Slot<>& result = *child.slot;
      if (started < count) {
        rest_.first = started;
        worker->offer(worker->forks, rest_);
      }
      child.resume();
      if (needs_task(strand, result)) [[unlikely]] {
        return carry_on(next, result, started);
      }
      if (started < count && !worker->forks.reclaim()) [[unlikely]] {
        running.strand = parent;
        return join(next, started);
      }
    }
    running.strand = parent;
    return false;
  }

  Failure take_failure() noexcept {
    return state.load(kRelaxed) != nullptr ? take_failure_from_state() : Failure();
  }

 private:
  class Join;

  /// Children that have not started, as a job. Whoever takes it from a deque owns them.
  struct Span : Job, Cached {
    explicit Span(Fork& whole) noexcept : Job(&run_apart), fork(whole) {}

    Fork& fork;
    std::uint32_t first;
    std::uint32_t end;
  };

  /// A longer span is split in halves, so that a thief finds something large that lies still.
  static constexpr std::uint32_t kLongestRun = 16;

  static bool needs_task(const Strand& strand, const Slot<>& result) noexcept {
    return strand.task != nullptr || running.resume_at || result.failure;
  }

  bool start_with_care(Resumer next) noexcept;
  bool start_as_tasks(Resumer next) noexcept;
  bool carry_on(Resumer next, Slot<>& result, std::uint32_t started) noexcept;
  bool join(Resumer next, std::uint32_t started) noexcept;
  Failure take_failure_from_state() noexcept;

  static void run_apart(Job& job, Fate fate) noexcept;
  std::uint32_t run_spans(Span* span, Position floor) noexcept;
  Frame& take_first(Span& span) noexcept;
  std::uint32_t drop(Span& span) noexcept;
  void retire(Span& span) noexcept;
  bool give_task(Frame* child, Slot<>& result) noexcept;
  Join& shared_state() noexcept;

  Span rest_;
  Frame* const* children_;
  std::uint32_t count_;
  GatherMode mode_;
};

}  // namespace weft::detail
