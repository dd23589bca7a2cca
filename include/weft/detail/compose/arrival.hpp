#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <weft/task.hpp>

namespace weft::detail {

class Arrivals;

/// A future that is done, and its place among those that were started.
struct Arrival {
  AnyFuture future;
  std::size_t position = 0;
};

/// Starts the awaitable at a position.
using Starter = std::function<AnyFuture(std::size_t)>;

template <class Owned>
[[nodiscard]] auto starter_of(Owned& awaitables) {
  return [&awaitables](std::size_t position) -> AnyFuture {
    return ensure_future(std::move(awaitables[position]));
  };
}

/// The value of a future that has succeeded with a `T`.
template <class T>
[[nodiscard]] ValueOrVoid<T> value_or_void(const AnyFuture& done) {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return read_value<T>(done.state(), done.state().unique());
  }
}

}  // namespace weft::detail
