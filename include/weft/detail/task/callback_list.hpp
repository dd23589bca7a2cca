#pragma once

#include <cstdint>
#include <utility>
#include <weft/detail/sched/atomic.hpp>
#include <weft/detail/sched/job.hpp>

namespace weft::detail {

/// A future's lock-free list of who to tell when it is done: a stack of nodes, newest first, with
/// three flags in its head word.
///
/// 1. Anyone may push, until the word is exactly kDone. A push then fails, and the caller delivers
///    the node itself.
/// 2. Only the thread that set kBusy may take nodes out. Nobody waits for it: pushes go on, and
///    `complete` leaves the delivery to it.
/// 3. If any node asked for order, `complete` holds kBusy until it has delivered them all, so a
///    late node queues up behind them and cannot overtake.
///
/// `Node` has a `next` pointer, and is aligned to 8.
template <class Node>
class CallbackList {
 public:
  enum class Order : std::uint8_t { kAny, kKept };

  /// Acquire: what was written before `complete` is visible.
  [[nodiscard]] bool done() const noexcept { return (head_.load(kAcquire) & kDone) != 0; }

  /// False if it is too late. A node that is added is delivered once, unless `sweep` removes it.
  [[nodiscard]] bool add(Node& node, Order order) noexcept {
    const Word ordered = order == Order::kKept ? kOrdered : 0;
    for (Word word = head_.load(kAcquire); word != kDone;) {
      node.next = chain_of(word);
      const Word pushed = reinterpret_cast<Word>(&node) | (word & kFlags) | ordered;
      if (head_.compare_exchange_weak(word, pushed, kRelease, kAcquire)) return true;
    }
    return false;
  }

  /// Called once. `deliver` gets each node, oldest first, here or in a concurrent `sweep`.
  ///
  /// Whoever sees `done()` may destroy the list. So if it is needed after that moment, `keep_alive`
  /// is called first, and what it returns is held to the end.
  template <class Deliver, class KeepAlive>
  [[gnu::always_inline]] void complete(Deliver deliver, KeepAlive keep_alive) noexcept {
    Word word = head_.load(kRelaxed);
    while ((word & kFlags) == 0) {
      if (!head_.compare_exchange_weak(word, kDone, kAcqRel, kRelaxed)) continue;
      Node* const newest = chain_of(word);
      if (newest == nullptr) return;
      return newest->next == nullptr ? deliver(*newest) : deliver_all(newest, deliver);
    }
    complete_with_flags(deliver, keep_alive);
  }

  /// Takes out each node for which `remove` returns true; it may free that node. False, without
  /// having looked, if the future is done or another thread is sweeping.
  template <class Remove, class Deliver>
  bool sweep(Remove remove, Deliver deliver) noexcept {
    Word word = head_.load(kRelaxed);
    do {
      if ((word & (kDone | kBusy)) != 0) return false;
    } while (!head_.compare_exchange_weak(word, (word & kFlags) | kBusy, kAcquire, kRelaxed));

    Node* kept = nullptr;
    for (Node* node = chain_of(word); node != nullptr;) {
      Node& candidate = *std::exchange(node, static_cast<Node*>(node->next));
      if (!remove(candidate)) candidate.next = std::exchange(kept, &candidate);
    }
    hand_back(reversed(kept), deliver);
    return true;
  }

 private:
  using Word = std::uintptr_t;
  static constexpr Word kDone = 1;
  static constexpr Word kBusy = 2;
  static constexpr Word kOrdered = 4;
  static constexpr Word kFlags = kDone | kBusy | kOrdered;

  static Node* chain_of(Word word) noexcept { return reinterpret_cast<Node*>(word & ~kFlags); }

  static Word completed(Word word) noexcept {
    if ((word & kBusy) != 0) return word | kDone;
    return (word & kOrdered) != 0 ? kDone | kBusy : kDone;
  }

  template <class Deliver, class KeepAlive>
  [[gnu::noinline]] void complete_with_flags(Deliver deliver, KeepAlive keep_alive) noexcept {
    [[maybe_unused]] const auto kept = keep_alive();
    Word word = head_.load(kRelaxed);
    while (!head_.compare_exchange_weak(word, completed(word), kAcqRel, kRelaxed)) {
    }
    if ((word & kBusy) != 0) return;
    deliver_all(chain_of(word), deliver);
    if ((word & kOrdered) != 0) hand_back(nullptr, deliver);
  }

  template <class Deliver>
  [[gnu::noinline]] static void deliver_all(Node* newest_first, Deliver deliver) noexcept {
    for (Node* node = reversed(newest_first); node != nullptr;) {
      deliver(*std::exchange(node, static_cast<Node*>(node->next)));
    }
  }

  /// Gives up kBusy. `chain` goes back under any newer nodes or, if the future is done, out.
  template <class Deliver>
  void hand_back(Node* chain, Deliver& deliver) noexcept {
    for (;;) {
      Word word = head_.load(kAcquire);
      if (chain_of(word) != nullptr) {
        Node* const newer = chain_of(head_.fetch_and(kFlags, kAcquire));
        Node* oldest = newer;
        while (oldest->next != nullptr) oldest = static_cast<Node*>(oldest->next);
        oldest->next = std::exchange(chain, newer);
      } else if ((word & kDone) != 0 && chain != nullptr) {
        deliver_all(std::exchange(chain, nullptr), deliver);
      } else {
        const Word free =
            (word & kDone) != 0 ? kDone : reinterpret_cast<Word>(chain) | (word & kOrdered);
        if (head_.compare_exchange_strong(word, free, kRelease, kRelaxed)) return;
      }
    }
  }

  Atomic<Word> head_{0};
};

}  // namespace weft::detail
