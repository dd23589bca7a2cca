#pragma once

#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class F>
struct Moved {
  F* callable;
};

template <class F>
inline constexpr bool kIsMoved = false;
template <class F>
inline constexpr bool kIsMoved<Moved<F>> = true;

/// A closure that captures something is the one common class that cannot be assigned.
template <class F>
concept DestructibleClosure =
    std::is_class_v<F> && !std::is_move_assignable_v<F> && !std::is_trivially_destructible_v<F>;

/// Every callable that a function which may stand in a `co_await` operand keeps comes through here.
template <class F>
[[nodiscard]] auto take_callable(F&& callable) {
  if constexpr (kIsMoved<std::remove_cvref_t<F>>) {
    return std::move(*callable.callable);
  } else {
#if !defined(__clang__) && __GNUC__ < 13
    static_assert(!DestructibleClosure<F>,
                  "weft: g++ 12 destroys a temporary lambda's captures twice inside co_await; name "
                  "the lambda, and pass it by name or as weft::moved(name)");
#endif
    return std::decay_t<F>(std::forward<F>(callable));
  }
}

/// The type that `take_callable` gives.
template <class F>
struct TakenCallable {
  using Type = F;
};
template <class F>
struct TakenCallable<Moved<F>> {
  using Type = F;
};
template <class F>
using Taken = typename TakenCallable<std::decay_t<F>>::Type;

}  // namespace detail

/// Passes a named callable to be moved from. It is `std::move` in a form that g++ 12 accepts.
template <class F>
[[nodiscard]] detail::Moved<F> moved(F& callable) noexcept {
  return {&callable};
}

}  // namespace weft
