#pragma once

#include <utility>
#include <weft/weft.hpp>

#include "support/executors.hpp"

namespace weft::test {

/// Starts a task that, on a loop, has begun to wait or has ended by the time this returns.
template <class A>
auto begin_waiting(A&& awaitable) {
  return create_task(std::forward<A>(awaitable), {.eager_start = true});
}

template <class Error, class T>
bool ends_with_error(const Outcome<T>& outcome) {
  try {
    outcome.status().value();
  } catch (const Error&) {
    return true;
  }
  return false;
}

}  // namespace weft::test
