#pragma once

#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>
#include <weft/detail/task/own.hpp>

namespace weft::detail {

template <class R>
concept RangeArgument = std::ranges::input_range<R> && !Awaitable<R>;

/// The elements of a container that is passed as an rvalue may be moved from; those that a view
/// refers to may not.
template <class R>
using ElementOf =
    std::conditional_t<std::is_lvalue_reference_v<R> || std::ranges::view<std::remove_cvref_t<R>> ||
                           !std::is_reference_v<std::ranges::range_reference_t<R>>,
                       std::ranges::range_reference_t<R>, std::ranges::range_rvalue_reference_t<R>>;

template <class Element>
[[nodiscard]] auto own_element(std::remove_reference_t<Element>& element) {
  if constexpr (Awaitable<Element> || std::is_lvalue_reference_v<Element>) {
    return own(static_cast<Element&&>(element));
  } else {
    return own(moved(element));
  }
}

template <class R>
using OwnedElement = decltype(own_element<ElementOf<R>>(std::declval<ElementOf<R>&>()));

/// `own` for each element of a range, in a vector.
template <class R>
[[nodiscard]] auto own_all(R&& range) {
  using Item = OwnedElement<R>;
  if constexpr (std::is_same_v<R, std::vector<Item>>) {
    return std::forward<R>(range);
  } else {
    std::vector<Item, CachedAllocator<Item>> items;
    if constexpr (std::ranges::sized_range<R>) items.reserve(std::ranges::size(range));
    for (auto&& element : range) items.push_back(own_element<ElementOf<R>>(element));
    return items;
  }
}

}  // namespace weft::detail
