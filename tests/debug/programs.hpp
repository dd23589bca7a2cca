#pragma once

// Small coroutines that the tests of this layer share.

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <weft/weft.hpp>

namespace weft::test {

inline testing::AssertionResult contains(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no " << part << " in:\n" << text;
}

template <class T>
Coro<> await_it(Future<T> future) {
  co_await future;
}

inline Coro<> await_event(Event& event) { co_await event.wait(); }

inline Coro<> sleep_for_ever() { co_await sleep(std::nullopt); }

inline Coro<> take_lock(Lock& lock) { const auto guard = co_await lock.scoped(); }

/// Two of these, with the locks swapped, deadlock every time.
inline Coro<> cross_locks(Lock& first, Lock& second, Barrier& both_hold_one) {
  const auto outer = co_await first.scoped();
  co_await both_hold_one.wait();
  const auto inner = co_await second.scoped();
}

inline Coro<long> fibonacci(int n) {
  if (n < 2) co_return n;
  const auto [a, b] = co_await gather(fibonacci(n - 1), fibonacci(n - 2));
  co_return a + b;
}

}  // namespace weft::test
