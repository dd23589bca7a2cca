#pragma once

// Small coroutines and probes that the tests of the core share.

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <weft/errors.hpp>
#include <weft/gather.hpp>
#include <weft/promise.hpp>
#include <weft/propagate.hpp>
#include <weft/settle.hpp>
#include <weft/sleep.hpp>
#include <weft/task.hpp>

namespace weft::test {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#elif defined(__has_feature)
inline constexpr bool kSanitized =
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
inline constexpr bool kSanitized = false;
#endif

/// A size for a stress test. Sanitizers make each step, and each stack frame, many times larger.
constexpr int scaled(int size) { return kSanitized ? size / 20 : size; }

inline constexpr int kMillion = scaled(1'000'000);

/// How something ended, as text: "ok", "cancelled", "cancelled: why", "timeout" or `what()`.
template <class T>
std::string ending(const Outcome<T>& outcome) {
  if (outcome.ok()) return "ok";
  try {
    std::rethrow_exception(outcome.exception());
  } catch (const CancelledError& cancel) {
    return cancel.message().empty() ? "cancelled" : "cancelled: " + cancel.message();
  } catch (const TimeoutError&) {
    return "timeout";
  } catch (const std::exception& error) {
    return error.what();
  }
}

/// Awaits the operand, and expects it to end as `ending` would put it.
#define EXPECT_ENDS(expected, ...)                                    \
  do {                                                                \
    const auto ended = co_await ::weft::settle(__VA_ARGS__);          \
    EXPECT_EQ(::weft::test::ending(ended), expected) << #__VA_ARGS__; \
  } while (false)

/// Awaits the operand outside any condition, where g++ 12 would miscompile it.
#define EXPECT_GIVES(expected, ...)             \
  do {                                          \
    const auto given = co_await (__VA_ARGS__);  \
    EXPECT_EQ(given, expected) << #__VA_ARGS__; \
  } while (false)

inline Coro<int> at_once(int value) { co_return value; }

inline Coro<int> after_turns(int turns, int value) {
  for (int i = 0; i < turns; ++i) co_await yield_now();
  co_return value;
}

inline Coro<int> failing(const char* what) {
  throw std::runtime_error(what);
  co_return 0;
}

inline Coro<int> fail_after(Future<> signal, const char* what) {
  co_await signal;
  throw std::runtime_error(what);
}

inline Coro<int> forever() {
  co_await propagate(sleep(std::nullopt));
  co_return 0;
}

inline Coro<long> fib(int n) {
  if (n < 2) co_return n;
  const auto [a, b] = co_await propagate(gather(fib(n - 1), fib(n - 2)));
  co_return a + b;
}

/// Waits to be cancelled, and then takes its time to clean up.
struct Lingerer {
  /// Ends with `error` if there is one, and otherwise cancelled.
  Coro<int> run(const char* error = nullptr) {
    start.set_result();
    Outcome<int> outcome = co_await settle(forever());
    co_await sleep(1ms);
    cancels = current_task().cancelling();
    cleaned_up = true;
    if (error != nullptr) throw std::runtime_error(error);
    co_return co_await propagate(std::move(outcome));
  }

  [[nodiscard]] Future<> started() const { return start.get_future(); }

  Promise<> start;
  int cancels = 0;
  bool cleaned_up = false;
};

/// Keeps the thread from its executor until `flag` is set.
inline void spin_until(const std::atomic<bool>& flag) {
  while (!flag) std::this_thread::yield();
}

}  // namespace weft::test
