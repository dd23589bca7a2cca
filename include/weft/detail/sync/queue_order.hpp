#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>
#include <weft/detail/sched/opaque.hpp>

// The orders in which a queue can keep its items. If `push` or `pop` throws, nothing has changed.

namespace weft::detail {

template <class T, bool kNewestFirst>
class ByAge {
 public:
  void push(T&& item) { items_.push_back(std::move(item)); }
  void pop(std::optional<T>& into) {
    into.emplace(std::move(kNewestFirst ? items_.back() : items_.front()));
    kNewestFirst ? items_.pop_back() : items_.pop_front();
  }
  void swap(ByAge& other) noexcept { items_.swap(other.items_); }

 private:
  std::deque<T> items_;
};

template <class T>
using OldestFirst = ByAge<T, false>;
template <class T>
using NewestFirst = ByAge<T, true>;

/// A heap that keeps equal items in order. Unlike the standard one it makes all its comparisons
/// before it moves anything, so it survives a `Compare` that throws.
template <class T, class Compare>
class SmallestFirst {
 public:
  void push(T&& item) {
    std::size_t place = heap_.size();
    while (place > 0 && compare_(std::as_const(item), heap_[parent(place)].view())) {
      place = parent(place);
    }
    heap_.emplace_back(std::move(item), pushes_++);
    for (std::size_t at = heap_.size() - 1; at != place; at = parent(at)) {
      std::swap(heap_[at], heap_[parent(at)]);
    }
  }

  void pop(std::optional<T>& into) {
    const std::size_t last = heap_.size() - 1;
    // The last entry mostly belongs near the bottom, so its place is sought from there.
    std::size_t place = 0;
    for (std::size_t first = 1; first < last; first = kWays * place + 1) {
      const auto child = [&](std::size_t way) { return std::min(first + way, last - 1); };
      place = sooner(sooner(first, child(1)), sooner(child(2), child(3)));
    }
    while (place > 0 && sooner(last, place) == last) place = parent(place);
    into.emplace(std::move(heap_.front().get()));
    // The last entry goes to `place`, and each one from there up takes its parent's.
    for (; place > 0; place = parent(place)) std::swap(heap_[last], heap_[place]);
    if (last > 0) heap_.front() = std::move(heap_[last]);
    heap_.pop_back();
  }

  void swap(SmallestFirst& other) noexcept {
    heap_.swap(other.heap_);
    std::swap(pushes_, other.pushes_);
  }

 private:
  static constexpr std::size_t kWays = 4;

  /// Moving one never throws.
  struct Entry {
    static constexpr bool kInPlace =
        std::is_nothrow_move_constructible_v<T> && std::is_nothrow_move_assignable_v<T>;
    using Holder = std::conditional_t<kInPlace, T, std::unique_ptr<T>>;

    Entry(T&& item, std::uint64_t number)
      requires kInPlace
        : held(std::move(item)), age(number) {}
    Entry(T&& item, std::uint64_t number)
      requires(!kInPlace)
        : held(std::make_unique<T>(std::move(item))), age(number) {}

    T& get() noexcept {
      if constexpr (kInPlace) {
        return held;
      } else {
        return *held;
      }
    }

    const T& view() noexcept { return get(); }

    Holder held;
    std::uint64_t age;
  };

  static std::size_t parent(std::size_t at) noexcept { return (at - 1) / kWays; }

  /// Without a branch, which could not be predicted.
  static std::size_t pick(bool first, std::size_t one, std::size_t other) noexcept {
    return other ^ ((one ^ other) & opaque(-static_cast<std::size_t>(first)));
  }

  /// Which of two entries leaves first.
  std::size_t sooner(std::size_t one, std::size_t other) {
    const std::size_t older = pick(heap_[one].age < heap_[other].age, one, other);
    const std::size_t newer = one + other - older;
    return pick(static_cast<bool>(compare_(heap_[newer].view(), heap_[older].view())), newer,
                older);
  }

  std::vector<Entry> heap_;
  std::uint64_t pushes_ = 0;
  [[no_unique_address]] Compare compare_;
};

}  // namespace weft::detail
