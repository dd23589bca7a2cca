#pragma once

// Stands in for the library's header of this name, so that its protocols run under the checker.

#include <type_traits>

#include "model/checker.hpp"

namespace weft::detail {

inline constexpr auto kRelaxed = std::memory_order_relaxed;
inline constexpr auto kAcquire = std::memory_order_acquire;
inline constexpr auto kRelease = std::memory_order_release;
inline constexpr auto kAcqRel = std::memory_order_acq_rel;
inline constexpr auto kSeqCst = std::memory_order_seq_cst;

template <class T>
class Atomic {
  using Change = model::Cell::Change;
  using Order = model::Order;
  using Where = model::Where;

 public:
  Atomic(T value = {}) : cell_(bits(value)) {}

  T load(Order order, Where at = Where::current()) const { return value(cell_.load(order, at)); }
  void store(T to, Order order, Where at = Where::current()) { cell_.store(bits(to), order, at); }

  T exchange(T to, Order order, Where at = Where::current()) {
    return value(cell_.update(Change::kSet, bits(to), order, at));
  }
  T fetch_add(T amount, Order order, Where at = Where::current()) {
    return value(cell_.update(Change::kAdd, bits(amount), order, at));
  }
  T fetch_sub(T amount, Order order, Where at = Where::current()) {
    return value(cell_.update(Change::kAdd, -bits(amount), order, at));
  }
  T fetch_and(T mask, Order order, Where at = Where::current()) {
    return value(cell_.update(Change::kAnd, bits(mask), order, at));
  }
  T fetch_or(T mask, Order order, Where at = Where::current()) {
    return value(cell_.update(Change::kOr, bits(mask), order, at));
  }

  bool compare_exchange_weak(T& from, T to, Order order, Where at = Where::current()) {
    return compare_exchange(from, to, true, order, nullptr, at);
  }
  bool compare_exchange_weak(T& from, T to, Order order, Order failure,
                             Where at = Where::current()) {
    return compare_exchange(from, to, true, order, &failure, at);
  }
  bool compare_exchange_strong(T& from, T to, Order order, Where at = Where::current()) {
    return compare_exchange(from, to, false, order, nullptr, at);
  }
  bool compare_exchange_strong(T& from, T to, Order order, Order failure,
                               Where at = Where::current()) {
    return compare_exchange(from, to, false, order, &failure, at);
  }

 private:
  static std::uint64_t bits(T from) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<std::uintptr_t>(from);
    } else {
      return static_cast<std::uint64_t>(from);
    }
  }

  static T value(std::uint64_t from) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(from);
    } else {
      return static_cast<T>(from);
    }
  }

  bool compare_exchange(T& from, T to, bool weak, Order order, const Order* failure, Where at) {
    std::uint64_t seen = bits(from);
    const bool exchanged = cell_.compare_exchange(seen, bits(to), weak, order, failure, at);
    from = value(seen);
    return exchanged;
  }

  model::Cell cell_;
};

inline void fence(model::Order order, model::Where at = model::Where::current()) noexcept {
  model::fence(order, at);
}

/// The checker keeps each thread's steps in program order, which is all that this asks for.
inline void light_fence() noexcept {}

inline void heavy_fence(model::Where at = model::Where::current()) noexcept {
  model::systemwide_fence(at);
}

inline void back_off(unsigned /*round*/) noexcept { model::yield(); }

}  // namespace weft::detail
