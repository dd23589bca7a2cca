#pragma once

#include <deque>
#include <optional>
#include <set>
#include <utility>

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

/// A tree rather than a heap: it keeps equal items in order, and survives a `Compare` that throws.
template <class T, class Compare>
class SmallestFirst {
 public:
  void push(T&& item) { items_.insert(std::move(item)); }
  void pop(std::optional<T>& into) {
    // The node is not const, and erasing it compares nothing.
    into.emplace(std::move(const_cast<T&>(*items_.begin())));  // NOLINT(*-const-cast)
    items_.erase(items_.begin());
  }
  void swap(SmallestFirst& other) noexcept { items_.swap(other.items_); }

 private:
  std::multiset<T, Compare> items_;
};

}  // namespace weft::detail
