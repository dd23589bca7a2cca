#pragma once

#include <type_traits>
#include <weft/detail/sched/scheduler.hpp>
#include <weft/detail/task/bindings.hpp>
#include <weft/outcome.hpp>

namespace weft::detail {

/// What all parts of the outermost parallel algorithm share: the caller's task and context.
class ParallelRegion : public Pinned {
 public:
  /// Runs `body(argument)` as a region of the pool that this thread works for.
  ///
  /// Throws: CancelledError if a cancel is due; the task's own is then no longer pending.
  static void run(void (*body)(void*), void* argument);

  /// For a part whose budget is spent: does the worker's chores.
  ///
  /// Throws: CancelledError if a cancel is due.
  void check_in() const;

  /// Runs `body(argument)` as a part, on the thread that stole it, and gives its failure.
  [[nodiscard]] Failure run_stolen(void (*body)(void*), void* argument) const noexcept;

 private:
  ParallelRegion() noexcept;

  Strand* strand_;
  Ref<Bindings> context_;
  mutable Atomic<bool> cancelled_{false};
};

template <class F>
using PartValue = ValueOrVoid<std::invoke_result_t<F&>>;

template <class F>
[[gnu::always_inline]] inline PartValue<F> call_part(F& function) {
  if constexpr (std::is_void_v<std::invoke_result_t<F&>>) {
    function();
    return {};
  } else {
    return function();
  }
}

/// A function on offer to thieves. It lives on its caller's native stack.
template <class F>
class Part : Job, public Pinned {
 public:
  Part(F& function, const ParallelRegion& region, WorkerQueues& worker) noexcept
      : Job(&run_stolen), function_(function), region_(region) {
    worker.offer(worker.parts, *this);
  }
  ~Part() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  /// After the part could not be reclaimed: waits for its thief, and gives the result.
  [[gnu::noinline]] Outcome<PartValue<F>> join() {
    thread_state.worker->help_with_parts(done_);
    Slot<PartValue<F>>& result = result_;
    Outcome<PartValue<F>> outcome = result.failure ? Outcome<PartValue<F>>(result.failure)
                                                   : Outcome<PartValue<F>>(result.take());
    std::destroy_at(&result_);
    return outcome;
  }

 private:
  static void run_stolen(Job& job, Fate /*always runs*/) noexcept {
    auto& self = static_cast<Part&>(job);
    std::construct_at(&self.result_);
    self.result_.failure = self.region_.run_stolen(
        [](void* address) {
          auto& part = *static_cast<Part*>(address);
          part.result_.emplace(call_part(part.function_));
        },
        &self);
    self.done_.store(true, kRelease);  // The part may be gone after this.
  }

  F& function_;
  const ParallelRegion& region_;
  Atomic<bool> done_{false};
  union {
    Slot<PartValue<F>> result_;  // Made by the thief.
  };
};

}  // namespace weft::detail
