#pragma once

#include <cstdint>
#include <weft/detail/sched/atomic.hpp>

namespace weft::detail {

/// The word in which a task and those who cancel it meet. Waking a task does not touch it.
///
/// 1. The task's frames belong to the thread that is running its turn, up to `park`.
/// 2. While kParked is set and the caller holds a pin, the task's wait and frames stay as they
///    are, and may be read.
/// 3. A turn cannot begin while there is a pin, nor, after a wait, before `park`. It then sets
///    kDeferred, and whoever removes the obstacle clears that and queues the task again.
/// 4. A request is either forwarded under a pin or left as kCancelPending. `park`, `begin_turn`,
///    `seal` and `close` each look at that flag in the step that changes the state, so none is
///    lost.
class TaskWord {
 public:
  enum class [[nodiscard]] OnRequest : std::uint8_t { kRefused, kRecorded, kForward };
  enum class [[nodiscard]] OnPark : std::uint8_t { kSleep, kRequeue, kForwardCancel };
  enum class [[nodiscard]] OnTurn : std::uint8_t { kRun, kRunCancelled, kDeferred };
  enum class [[nodiscard]] OnUnpin : std::uint8_t { kNothing, kRequeue };

  /// Counts a request. `store_reason` is called before it is recorded as pending. After kForward
  /// the caller holds a pin, and owes the wait the request.
  template <class StoreReason>
  OnRequest request_cancel(StoreReason store_reason) noexcept {
    for (Word word = word_.load(kRelaxed); (word & (kClosed | kSealed)) == 0;) {
      const bool parked = (word & kParked) != 0;
      if (!parked) store_reason();
      const Word next = (parked ? word + kPin : word | kCancelPending) + kRequest;
      if (word_.compare_exchange_weak(word, next, kAcqRel, kRelaxed)) {
        return parked ? OnRequest::kForward : OnRequest::kRecorded;
      }
    }
    return OnRequest::kRefused;
  }

  /// Keeps the next turn from beginning. True if the task is parked.
  bool pin() noexcept { return (word_.fetch_add(kPin, kAcquire) & kParked) != 0; }

  /// If the wait `declined` a forwarded request, it becomes pending, unless it has been withdrawn.
  OnUnpin unpin(bool declined) noexcept {
    const Word before = update([declined](Word word) {
      word -= kPin;
      if (declined && word >= kRequest) word |= kCancelPending;
      return (word & kPins) == 0 ? word & ~kDeferred : word;
    });
    const bool last_obstacle = (before & (kPins | kDeferred)) == (kPin | kDeferred);
    return last_obstacle ? OnUnpin::kRequeue : OnUnpin::kNothing;
  }

  /// Ends a turn whose wait is enlisted. After kForwardCancel the caller holds a pin, and owes the
  /// wait the request that was pending. After kSleep the task may be gone.
  OnPark park() noexcept {
    const Word before = update([](Word word) {
      word |= kParked;
      if ((word & kCancelPending) != 0) return word - kCancelPending + kPin;
      return (word & kPins) == 0 ? word & ~kDeferred : word;
    });
    if ((before & kCancelPending) != 0) return OnPark::kForwardCancel;
    return (before & (kPins | kDeferred)) == kDeferred ? OnPark::kRequeue : OnPark::kSleep;
  }

  /// `after_wait` says whether the last turn ends in `park`. If not, this is usually only a load.
  OnTurn begin_turn(bool after_wait) noexcept {
    if (!after_wait && (word_.load(kRelaxed) & (kPins | kCancelPending)) == 0) return OnTurn::kRun;
    const auto blocked = [after_wait](Word word) {
      return (word & kPins) != 0 || (after_wait && (word & kParked) == 0);
    };
    const Word before = update([blocked](Word word) {
      return blocked(word) ? word | kDeferred : word & ~(kParked | kCancelPending);
    });
    if (blocked(before)) return OnTurn::kDeferred;
    return (before & kCancelPending) != 0 ? OnTurn::kRunCancelled : OnTurn::kRun;
  }

  /// For the running task. True if a request was pending.
  [[nodiscard]] bool take_pending() noexcept {
    return (word_.fetch_and(~kCancelPending, kAcquire) & kCancelPending) != 0;
  }

  /// For the task, as it finishes: refuses all later requests. True if one is pending, and the task
  /// has not been sealed.
  [[nodiscard]] bool close() noexcept {
    return (word_.fetch_add(kClosed, kAcquire) & (kCancelPending | kSealed)) == kCancelPending;
  }

  /// For the running task: refuses all later requests ahead of its end. True if one is pending.
  bool seal() noexcept { return (word_.fetch_or(kSealed, kAcquire) & kCancelPending) != 0; }

  /// The same from any thread. False, with nothing changed, if there has been a request.
  [[nodiscard]] bool seal_unless_cancelled() noexcept {
    return update([](Word word) { return word < kRequest ? word | kSealed : word; }) < kRequest;
  }

  [[nodiscard]] bool sealed() const noexcept { return (word_.load(kRelaxed) & kSealed) != 0; }

  /// Withdraws one request, and gives the number left. A pending one is dropped if no more than
  /// `settled` are left.
  std::uint32_t uncancel(std::uint32_t settled) noexcept {
    const auto withdraw = [settled](Word word) {
      if (word < kRequest) return word;
      word -= kRequest;
      return word / kRequest <= settled ? word & ~kCancelPending : word;
    };
    return static_cast<std::uint32_t>(withdraw(update(withdraw)) / kRequest);
  }

  [[nodiscard]] std::uint32_t requests() const noexcept {
    return static_cast<std::uint32_t>(word_.load(kRelaxed) / kRequest);
  }

  /// The requests that the task has already been given.
  [[nodiscard]] std::uint32_t delivered_requests() const noexcept {
    const Word word = word_.load(kRelaxed);
    return static_cast<std::uint32_t>(word / kRequest - ((word & kCancelPending) != 0 ? 1 : 0));
  }

  [[nodiscard]] bool cancel_pending() const noexcept {
    return (word_.load(kRelaxed) & kCancelPending) != 0;
  }

 private:
  using Word = std::uint64_t;
  static constexpr Word kParked = 1;
  static constexpr Word kCancelPending = 2;
  static constexpr Word kClosed = 4;
  static constexpr Word kDeferred = 8;
  static constexpr Word kSealed = 16;
  static constexpr Word kPin = 32;                 // The unit of a count.
  static constexpr Word kRequest = Word{1} << 32;  // The unit of asyncio's cancelling().
  static constexpr Word kPins = kRequest - kPin;

  /// Gives the word before the change. Each change passes the wait, or the frames, to the next.
  template <class Change>
  Word update(Change change) noexcept {
    Word word = word_.load(kRelaxed);
    while (!word_.compare_exchange_weak(word, change(word), kAcqRel, kRelaxed)) {
    }
    return word;
  }

  Atomic<Word> word_{0};
};

}  // namespace weft::detail
