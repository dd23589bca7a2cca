#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <weft/detail/sched/opaque.hpp>
#include <weft/detail/sync/queue_state.hpp>

namespace weft::detail {

/// The rule of `put` and of `get`, which mirror each other. `Side` says which it is.
template <class Side>
class [[nodiscard("this does nothing until it is awaited")]] QueueTransfer : Side {
 public:
  using Operation = SyncOperation<QueueTransfer, typename Side::Value>;
  using Side::Side;

 private:
  friend Operation;

  Monitor& monitor() const noexcept { return *this->queue; }

  Verdict arrive(Section& section, Waiter& waiter) noexcept {
    const Verdict verdict = attempt(section, waiter);
    return verdict == Side::kBlocked ? this->peers().add(waiter) : verdict;
  }

  Verdict proceed(Section& section, Waiter& waiter) noexcept {
    const Verdict verdict = waiter.failure ? Verdict::kDone : attempt(section, waiter);
    if (verdict == Side::kBlocked) return QueueCounts::wait_again(this->peers(), waiter);
    if (waiter.failure && waiter.was_woken() && this->possible()) this->peers().wake_one(section);
    return verdict;
  }

  Verdict attempt(Section& section, Waiter& waiter) noexcept {
    if (this->possible() && !waiter.commit(Side::kEffect)) return Verdict::kDone;
    try {
      return this->transfer(section);
    } catch (...) {
      waiter.failure = Failure::current();
      return Verdict::kDone;
    }
  }
};

template <class State>
struct PutSide {
  using Value = void;
  static constexpr Verdict kBlocked = Verdict::kFull;
  static constexpr Effect kEffect = Effect::kGive;

  PutSide(State& state, typename State::Item&& value) : queue(&state), item(std::move(value)) {}
  PutSide(const PutSide&) = default;
  PutSide(PutSide&& other) noexcept(std::is_nothrow_move_constructible_v<typename State::Item>)
      : queue(read_alone(other.queue)), item(std::move(other.item)) {}

  static const char* operation() noexcept { return "room in a Queue"; }
  [[nodiscard]] WaiterList& peers() const noexcept { return queue->putters; }
  [[nodiscard]] bool possible() const noexcept { return !queue->full() && !queue->is_shut_down; }
  Verdict transfer(Section& section) { return queue->put(section, item); }

  State* queue;
  typename State::Item item;
};

template <class State>
struct GetSide {
  using Value = typename State::Item;
  static constexpr Verdict kBlocked = Verdict::kEmpty;
  static constexpr Effect kEffect = Effect::kTake;

  explicit GetSide(State& state) noexcept : queue(&state) {}
  /// Only what has not started is copied, and that has no item.
  GetSide(const GetSide& other) noexcept : queue(other.queue) {}

  static const char* operation() noexcept { return "an item of a Queue"; }
  [[nodiscard]] WaiterList& peers() const noexcept { return queue->getters; }
  [[nodiscard]] bool possible() const noexcept { return !queue->empty(); }
  Verdict transfer(Section& section) { return queue->get(section, item); }
  Value take() { return std::move(*item); }  // NOLINT(bugprone-unchecked-optional-access)

  State* queue;
  std::optional<Value> item;
};

class [[nodiscard("this does nothing until it is awaited")]] QueueJoin {
 public:
  using Operation = SyncOperation<QueueJoin>;

  explicit QueueJoin(QueueCounts& queue) noexcept : queue_(&queue) {}

 private:
  friend Operation;

  static const char* operation() noexcept { return "the work of a Queue"; }
  Monitor& monitor() const noexcept { return *queue_; }

  Verdict arrive(Section& /*section*/, Waiter& waiter) noexcept {
    return queue_->unfinished == 0 ? Verdict::kDone : queue_->joiners.add(waiter);
  }
  static Verdict proceed(Section& /*section*/, Waiter& /*waiter*/) noexcept {
    return Verdict::kDone;
  }

  QueueCounts* queue_;
};

}  // namespace weft::detail
