#pragma once

#include <cstddef>
#include <weft/task.hpp>

namespace weft::detail {

class Arrivals;

/// A future that is done, and its place among those that were started.
struct Arrival {
  AnyFuture future;
  std::size_t position = 0;
};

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
