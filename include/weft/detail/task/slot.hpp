#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <weft/detail/task/failure.hpp>

namespace weft::detail {

/// Where a coroutine or a promise puts its result. Once it has ended, the value is there unless
/// `failure` is set.
template <class T = void>
class Slot;

template <>
class Slot<void> {
 public:
  void emplace() noexcept {}
  void take() noexcept {}

  Failure failure;
};

/// Has `std::optional`'s two operations, without a flag that nobody would read.
template <class T>
union Unflagged {
  Unflagged() noexcept {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  template <class... Args>
  void emplace(Args&&... args) {
    std::construct_at(std::addressof(value), std::forward<Args>(args)...);
  }
  T& operator*() noexcept { return value; }

  T value;
};

template <class T>
class Slot : public Slot<void> {
  static_assert(!std::is_reference_v<T>,
                "weft: a result cannot be a reference; use a pointer or std::reference_wrapper");

 public:
  Slot() noexcept {}  // NOLINT(modernize-use-equals-default): a tuple would then zero the value.

  template <class... Args>
  void emplace(Args&&... args) {
    value_.emplace(std::forward<Args>(args)...);
  }
  [[nodiscard]] T& value() noexcept { return *value_; }
  [[nodiscard]] T take() { return std::move(*value_); }

 private:
  std::conditional_t<std::is_trivially_destructible_v<T>, Unflagged<T>, std::optional<T>> value_;
};

}  // namespace weft::detail
