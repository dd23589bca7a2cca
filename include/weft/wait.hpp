#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>
#include <weft/future.hpp>
#include <weft/propagate.hpp>
#include <weft/time.hpp>

namespace weft {

enum class ReturnWhen : std::uint8_t { kAllCompleted, kFirstCompleted, kFirstException };

struct WaitOptions {
  Delay timeout = std::nullopt;
  ReturnWhen return_when = ReturnWhen::kAllCompleted;
};

/// Each future once, in the order in which they were given.
template <class F>
struct WaitResult {
  std::vector<F> done;
  std::vector<F> pending;
};

namespace detail {

/// The positions of the futures that are not repeats.
[[nodiscard]] std::vector<std::size_t> first_mentions(const std::vector<AnyFuture>& futures);

Coro<> wait_until(std::vector<AnyFuture> futures, WaitOptions options);

template <class F>
Coro<WaitResult<F>> wait_and_sort(std::vector<F> futures, WaitOptions options) {
  std::vector<AnyFuture> untyped(futures.begin(), futures.end());
  const std::vector<std::size_t> distinct = first_mentions(untyped);
  co_await propagate(wait_until(std::move(untyped), options));
  WaitResult<F> result;
  for (const std::size_t i : distinct) {
    (futures[i].done() ? result.done : result.pending).push_back(std::move(futures[i]));
  }
  co_return result;
}

}  // namespace detail

/// Waits for a range of futures or tasks until `return_when` holds or the timeout passes, and
/// sorts them into done and pending. It neither cancels nor reads any, and a timeout is no error.
///
/// Cancellation: ends the wait, and leaves the futures alone.
/// Throws: std::invalid_argument if there are none.
template <std::ranges::input_range R>
[[nodiscard]] auto wait(R&& futures, WaitOptions options = {}) {
  using F = std::ranges::range_value_t<R>;
  static_assert(std::is_base_of_v<AnyFuture, F>,
                "weft: wait takes futures and tasks; start a Coro with create_task first");
  std::vector<F> copies;
  for (auto&& future : futures) copies.push_back(future);
  return detail::wait_and_sort(std::move(copies), options);
}

template <class F>
[[nodiscard]] auto wait(std::initializer_list<F> futures, WaitOptions options = {}) {
  return wait(std::span(futures.begin(), futures.size()), options);
}

/// For futures of any types, which it gives as `AnyFuture`. g++ 12 cannot await the braced form.
template <std::derived_from<AnyFuture>... Fs>
[[nodiscard]] auto wait(WaitOptions options, const Fs&... futures) {
  return detail::wait_and_sort(std::vector<AnyFuture>{futures...}, options);
}

template <std::derived_from<AnyFuture> F, std::derived_from<AnyFuture>... Fs>
[[nodiscard]] auto wait(const F& first, const Fs&... others) {
  return wait(WaitOptions(), first, others...);
}

}  // namespace weft
