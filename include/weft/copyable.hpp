#pragma once

#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace weft {

/// Whether each reader of a `Future<T>` gets a copy. If not, the first reader takes the value.
///
/// A container claims to be copyable whatever it holds, so this looks inside containers, pairs,
/// tuples and variants. Specialise it as false for a class of your own that only claims to be.
template <class T>
inline constexpr bool kCopyableResult = std::is_copy_constructible_v<T>;

template <class T>
  requires requires { typename T::value_type; } &&
               (!std::is_same_v<std::remove_cv_t<typename T::value_type>, T>) &&
               (!std::is_void_v<typename T::value_type>) && (!std::is_trivially_copyable_v<T>)
inline constexpr bool kCopyableResult<T> =
    std::is_copy_constructible_v<T> && kCopyableResult<std::remove_cv_t<typename T::value_type>>;

template <class A, class B>
inline constexpr bool kCopyableResult<std::pair<A, B>> =
    kCopyableResult<std::remove_cv_t<A>> && kCopyableResult<std::remove_cv_t<B>>;

template <class... Ts>
inline constexpr bool kCopyableResult<std::tuple<Ts...>> = (kCopyableResult<Ts> && ...);

template <class... Ts>
inline constexpr bool kCopyableResult<std::variant<Ts...>> = (kCopyableResult<Ts> && ...);

}  // namespace weft
