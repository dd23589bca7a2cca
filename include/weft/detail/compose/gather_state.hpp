#pragma once

#include <cstddef>
#include <cstdint>
#include <weft/detail/sched/spin_lock.hpp>
#include <weft/detail/task/future_state.hpp>

namespace weft::detail {

enum class GatherMode : std::uint8_t { kCancelRest, kReturnExceptions, kKeepRunning };

/// A gather as a future, and the one place that knows its policy: what a child's failure does,
/// what a cancel does, and how it ends. Subclasses say only how children start and where their
/// values go.
///
/// `unfinished_` counts the adopted children that have not been handled, plus holds: its maker's,
/// one for each cancel on its way down, and one for each child that has no future. The list of
/// children only grows, and is freed when the count reaches zero.
///
/// A branch keeps some of the children of a forked gather, its trunk. It has no policy and never
/// fails: it passes cancels down, and has the trunk adopt each child that fails.
class GatherState : public FutureState {
 public:
  /// Adds a child. If the gather is stopping, this is when the child is cancelled.
  void adopt(Ref<FutureState> future) noexcept;

  /// For a child that could not be started: cancels the others, and ends with `error`.
  void abort(Failure error) noexcept;

  /// Handles the children that were done when adopted, and gives up the maker's hold.
  void seal() noexcept;

  void release_holds(std::size_t count) noexcept;

  [[nodiscard]] bool stopping() const noexcept final { return stopping_.load(kRelaxed); }

  OnCancel begin_cancel(const Failure& reason, CancelScope& scope) noexcept final;
  [[nodiscard]] FutureState* next_to_cancel(CancelScope& scope) noexcept final;
  [[nodiscard]] bool end_cancel(const Failure& reason, bool accepted) noexcept final;
  [[nodiscard]] bool stop_awaiting(FutureState& future) noexcept override;
  const char* list_awaited(FutureList& awaited) final;

 protected:
  class Child final : public Watcher, public Cached {
   public:
    Child(GatherState& gather, Ref<FutureState> child) noexcept;

    const Ref<FutureState> future;
    Child* sibling = nullptr;
    bool was_done = false;
    Atomic<bool> repeated{false};  // The same future as an earlier child.

   private:
    static void take_turn(Job& job, Fate fate) noexcept;
    void notify() noexcept override;

    GatherState& gather_;
  };

  /// `forked` children start without a future, and are adopted only if they come to need one.
  /// It starts with two references: its own until it ends, and one for the caller.
  GatherState(GatherMode mode, std::size_t forked, GatherState* trunk = nullptr) noexcept;

  [[nodiscard]] GatherState& trunk() noexcept { return trunk_ != nullptr ? *trunk_ : *this; }

  /// After success: writes the result from the children, which are in the order adopted.
  virtual void collect(const Child* first) = 0;

 private:
  [[nodiscard]] bool try_hold() noexcept;
  void handle(Child& child) noexcept;
  void stop_children(const Failure& reason, CancelScope& scope) noexcept;
  void cancel_children(CancelScope scope) noexcept;
  void finish() noexcept;
  [[nodiscard]] Claim write_result() noexcept;

  const GatherMode mode_;
  const bool forked_;
  Atomic<bool> stopping_{false};
  Atomic<std::size_t> unfinished_;
  const SchedulerRef executor_;
  GatherState* const trunk_;  // Null unless this is a branch. It cannot end before this one.

  SpinLock lock_;  // For what follows, until `unfinished_` is zero.
  bool failed_ = false;
  bool cancel_accepted_ = false;
  Child* first_ = nullptr;
  Child* last_ = nullptr;
  Failure error_;        // The first failure, if the gather is to end with it as its exception.
  Failure stop_reason_;  // For children that are adopted late.
  Failure cancel_reason_;
};

}  // namespace weft::detail
