#pragma once

#include <cstdint>
#include <utility>
#include <weft/detail/sched/scheduler.hpp>
#include <weft/detail/task/blocker.hpp>
#include <weft/detail/task/callback_list.hpp>
#include <weft/detail/task/slot.hpp>

namespace weft::detail {

class FutureState;
class TaskState;

/// A job that is posted to `scheduler` when a future is done.
struct Listener : Job {
  Listener(Action on_turn, Scheduler* target) noexcept : Job(on_turn), scheduler(target) {}

  Scheduler* scheduler;  // Null only for a Watcher.
};

/// A listener that, without a scheduler, is told on the thread that completes the future.
class Watcher : public Listener {
 public:
  using Listener::Listener;

  /// Runs no user code, and completes no chain of other futures.
  virtual void notify() noexcept = 0;

  /// True if it has lost interest, and has now let go of the list's reference to it.
  [[nodiscard]] virtual bool leave_if_withdrawn() noexcept { return false; }

 protected:
  ~Watcher() = default;
};

/// One level of a cancel's walk from a task to what it awaits, or from a gather to its children.
struct CancelScope {
  FutureState* owner = nullptr;
  void* next = nullptr;  // The owner's own cursor.
  void* last = nullptr;
  bool accepted = false;  // By anything below.
};

/// The shared state of a future, without its value.
///
/// 1. Whoever wins `claim` alone writes the slot, and then calls `publish`.
/// 2. The future is done from the claim on, so a writer that loses sees it done. The slot may be
///    read once `published()`; `await_publication` bridges the few instructions between.
/// 3. Whoever changes the list holds a reference meanwhile; a writer, up to the publication.
class FutureState : public Cached, public Pinned {
 public:
  enum class Claim : std::uint8_t { kPending, kFinished, kCancelled };
  enum class [[nodiscard]] OnCancel : std::uint8_t { kDeclined, kAccepted, kDescend };
  using Order = CallbackList<Listener>::Order;

  void retain() noexcept { refs_.increment(); }
  void release() noexcept {
    if (refs_.decrement()) destroy();
  }
  [[nodiscard]] bool unique() const noexcept { return refs_.unique(); }

  [[nodiscard]] bool done() const noexcept { return claim_.load(kAcquire) != Claim::kPending; }
  [[nodiscard]] bool cancelled() const noexcept {
    return claim_.load(kAcquire) == Claim::kCancelled;
  }
  [[nodiscard]] bool published() const noexcept { return listeners_.done(); }

  /// Throws: InvalidStateError if the future is pending.
  void await_publication() const;

  /// Blocks a plain thread until the future is published.
  ///
  /// Throws: std::logic_error if it would block a thread that is running an executor.
  void block();

  [[nodiscard]] Slot<>& slot() const noexcept { return *slot_; }

  /// The failure, for a reader that takes the responsibility for it.
  [[nodiscard]] const Failure& retrieve_failure() noexcept {
    if (slot_->failure) retrieved_.store(true, kRelaxed);
    return slot_->failure;
  }

  /// For a value that cannot be copied. Throws: InvalidStateError for all readers but the first.
  void claim_value(bool last_reader) {
    if (last_reader ? value_taken_.load(kRelaxed) : value_taken_.exchange(true, kRelaxed)) {
      refuse_second_reader();
    }
  }

  /// False if the future is already published; the listener is then not told.
  [[nodiscard]] bool listen(Listener& listener, Order order) noexcept {
    return listeners_.add(listener, order);
  }

  /// Tells the listener when the future is published, or now, in order with the others.
  void subscribe(Listener& listener) noexcept;

  /// Counts a watcher that has withdrawn, and now and then sweeps all such out of the list.
  void note_withdrawal() noexcept;

  /// Takes one listener out, in linear time. False if the future is done.
  [[nodiscard]] bool evict(Listener& listener) noexcept;

  [[nodiscard]] bool claim(Claim how) noexcept {
    Claim pending = Claim::kPending;
    return claim_.compare_exchange_strong(pending, how, kRelease, kAcquire);
  }
  void publish() noexcept;

  /// Claims, writes and publishes. False if the future was done.
  bool fail(Claim how, const Failure& failure) noexcept;

  /// asyncio's `cancel`, with whatever it reaches.
  bool cancel(const Failure& reason) noexcept;

  // The steps of a cancel; see cancel_walk.cpp. After kDescend, the future cannot complete by way
  // of what is below it until `end_cancel`, which says whether it accepted.
  virtual OnCancel begin_cancel(const Failure& reason, CancelScope& scope) noexcept;
  [[nodiscard]] virtual FutureState* next_to_cancel(CancelScope& /*scope*/) noexcept {
    return nullptr;
  }
  [[nodiscard]] virtual bool end_cancel(const Failure& /*reason*/, bool accepted) noexcept {
    return accepted;
  }

  /// For a gather, in the middle of a cancel: stops waiting for `child`, if nothing that it may
  /// have borrowed depends on that.
  [[nodiscard]] virtual bool stop_awaiting(FutureState& /*child*/) noexcept { return false; }

  /// For a gather: whether children that are still running without a task are to be cancelled.
  [[nodiscard]] virtual bool stopping() const noexcept { return false; }

  /// For a dump: adds the futures that must end before this one can, and names its kind as in
  /// `Blocker::what`. Null for a future that waits for nothing that weft knows of.
  virtual const char* list_awaited(FutureList& /*awaited*/) { return nullptr; }

  [[nodiscard]] virtual TaskState* as_task() noexcept { return nullptr; }

  /// The last cancel walk to have descended here; a hint that lets a walk notice a cycle.
  Atomic<std::uint32_t> walker{0};

 protected:
  explicit FutureState(std::uint32_t references = 1) noexcept : refs_(references) {}
  virtual ~FutureState() = default;

  /// For a future with only one writer.
  void claim_uncontested(Claim how) noexcept { claim_.store(how, kRelease); }

  /// Like `publish`, but a task that waits on this worker's pool runs before the worker's forks.
  void publish_to_run_next() noexcept;

  /// The last reference is gone. This one suits any state.
  virtual void destroy() noexcept;

  /// For an error that is published on a plain thread, and that nobody retrieves.
  void report_to(const SchedulerRef& executor) noexcept { reporter_ = executor; }

  void use_slot(Slot<>& result) noexcept { slot_ = &result; }

  template <class Deliver>
  void publish_through(Deliver deliver) noexcept;

 private:
  [[noreturn]] static void refuse_second_reader();

  RefCount refs_;
  CallbackList<Listener> listeners_;
  Slot<>* slot_ = nullptr;
  SchedulerRef reporter_;  // Whose exception handler hears of an error that nobody retrieves.
  Atomic<std::int32_t> withdrawals_until_sweep_{0};
  Atomic<Claim> claim_{Claim::kPending};
  Atomic<bool> retrieved_{false};
  Atomic<bool> value_taken_{false};
};

/// A `State` with the slot for a `T`.
template <class T, class State>
class WithSlot : public State {
 public:
  template <class... Args>
  explicit WithSlot(Args&&... args) noexcept : State(std::forward<Args>(args)...) {
    this->use_slot(result_);
  }

 protected:
  Slot<T> result_;
};

/// A promise's or a task's state. With nothing to report and stack to spare, it just goes.
template <class T, class State>
class PlainState final : public WithSlot<T, State> {
 public:
  using WithSlot<T, State>::WithSlot;

 private:
  void destroy() noexcept override {
    if (this->result_.failure.owns_exception() || thread_state.scheduler == nullptr ||
        stack_is_deep()) [[unlikely]] {
      State::destroy();
    } else {
      delete this;
    }
  }
};

}  // namespace weft::detail
