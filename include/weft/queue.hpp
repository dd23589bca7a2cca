#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <utility>
#include <weft/detail/sync/queue_order.hpp>
#include <weft/detail/sync/queue_rules.hpp>

namespace weft {

class QueueEmpty : public std::runtime_error {
 public:
  QueueEmpty() : std::runtime_error("weft: the queue is empty") {}
};

class QueueFull : public std::runtime_error {
 public:
  QueueFull() : std::runtime_error("weft: the queue is full") {}
};

class QueueShutDown : public std::runtime_error {
 public:
  QueueShutDown() : std::runtime_error("weft: the queue is shut down") {}
};

/// Passes items between tasks on any executors, oldest first. A plain thread may call everything
/// that is not awaited. Items may be move-only; moving one must not use the queue.
///
/// Destroying it fails its waiters with `std::logic_error`.
template <class T, class Order = detail::OldestFirst<T>>
class Queue {
  using State = detail::QueueState<T, Order>;
  using Put = detail::QueueTransfer<detail::PutSide<State>>;
  using Get = detail::QueueTransfer<detail::GetSide<State>>;

 public:
  using value_type = T;

  /// With no limit on its size.
  Queue() : Queue(0) {}
  /// A `maxsize` of 0 is no limit.
  explicit Queue(std::size_t maxsize) : state_(maxsize) {}

  /// Adds an item, waiting for room if the queue is full.
  ///
  /// Cancellation: the item is not added, and the room goes to the next waiter.
  /// Throws: QueueShutDown once the queue is shut down.
  Put put(T item) { return Put(*state_, std::move(item)); }

  /// Removes and returns the next item, waiting for one if the queue is empty.
  ///
  /// Cancellation: the item stays in the queue.
  /// Throws: QueueShutDown once the queue is shut down and empty.
  Get get() noexcept { return Get(*state_); }

  /// Throws: QueueFull or QueueShutDown, leaving `item` alone.
  void put_nowait(T&& item) { detail::throw_unless_done(put_now(item)); }
  void put_nowait(const T& item) { put_nowait(T(item)); }

  /// Throws: QueueEmpty, or QueueShutDown once the queue is shut down and empty.
  T get_nowait() {
    std::optional<T> item;
    detail::throw_unless_done(get_now(item));
    return std::move(*item);  // NOLINT(bugprone-unchecked-optional-access)
  }

  /// `put_nowait` that gives false in place of `QueueFull`.
  ///
  /// Throws: QueueShutDown, leaving `item` alone.
  [[nodiscard]] bool try_put(T&& item) {
    return done_unless(detail::Verdict::kFull, put_now(item));
  }
  [[nodiscard]] bool try_put(const T& item) { return try_put(T(item)); }

  /// `get_nowait` that gives nothing in place of `QueueEmpty`.
  ///
  /// Throws: QueueShutDown once the queue is shut down and empty.
  [[nodiscard]] std::optional<T> try_get() {
    std::optional<T> item;
    done_unless(detail::Verdict::kEmpty, get_now(item));
    return item;
  }

  /// Says that the work on one item is finished.
  ///
  /// Throws: std::logic_error if it is called more often than items were put.
  void task_done() {
    detail::throw_unless_done(
        state_.with_lock([this](detail::Section& section) { return state_->task_done(section); }));
  }

  /// Waits until `task_done` has been called for every item that was put.
  ///
  /// Cancellation: ends the wait at once.
  detail::QueueJoin join() noexcept { return detail::QueueJoin(*state_); }

  /// Refuses all puts from now on, those that wait too. Gets go on until the queue is empty.
  /// `immediate` empties it now, and counts the dropped items as done.
  void shutdown(bool immediate = false) {
    std::optional<Order> dropped;  // Dies after the section.
    if (immediate) dropped.emplace();
    detail::Section section(*state_);
    if (dropped) dropped->swap(state_->items);
    state_->shut_down(section, immediate);
  }

  [[nodiscard]] std::size_t qsize() const noexcept {
    const detail::Section section(*state_);
    return state_->size;
  }
  [[nodiscard]] std::size_t maxsize() const noexcept {
    return state_->limit == SIZE_MAX ? 0 : state_->limit;
  }
  [[nodiscard]] bool empty() const noexcept { return qsize() == 0; }
  [[nodiscard]] bool full() const noexcept { return qsize() >= state_->limit; }

 private:
  static bool done_unless(detail::Verdict not_yet, detail::Verdict verdict) {
    if (verdict == not_yet) return false;
    detail::throw_unless_done(verdict);
    return true;
  }

  detail::Verdict put_now(T& item) {
    detail::Section section(*state_);
    return state_->put(section, item);
  }

  detail::Verdict get_now(std::optional<T>& item) {
    detail::Section section(*state_);
    return state_->get(section, item);
  }

  detail::MonitorOwner<State> state_;
};

/// A queue that gives its newest item first.
template <class T>
using LifoQueue = Queue<T, detail::NewestFirst<T>>;

/// A queue that gives its smallest item first, and equal ones in the order in which they were put.
/// `Compare` runs while the queue is locked, so it must be brief and must not use the queue.
template <class T, class Compare = std::less<>>
using PriorityQueue = Queue<T, detail::SmallestFirst<T, Compare>>;

}  // namespace weft
