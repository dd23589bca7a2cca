#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <weft/detail/compose/mapping.hpp>
#include <weft/generator.hpp>
#include <weft/settle.hpp>

namespace weft {

struct MapOptions {
  /// Gives the results in the order of the input. A result that waits for its turn counts against
  /// the limit, which keeps the memory bounded.
  bool ordered = true;
};

namespace detail {

void check_map_limit(std::size_t limit);

template <class T>
Generator<ValueOrVoid<T>> run_map(std::shared_ptr<MapFeed> feed, std::size_t limit, bool ordered) {
  Mapping mapping(std::move(feed), limit, ordered);
  Failure cause;
  try {
    for (;;) {
      const Outcome<AnyFuture> done = co_await settle(mapping.next());
      cause = done.failure();
      if (cause || !done.value()) break;
      ValueOrVoid<T> result = value_or_void<T>(done.value());
      const Offer<ValueOrVoid<T>> offer{&result};
      const bool wanted = co_yield offer;
      if (!wanted) break;
    }
  } catch (...) {
    cause = Failure::current();
  }
  co_await propagate(mapping.finish(std::move(cause)));
}

template <class Input, class F>
struct FeedFor {
  static_assert(std::ranges::input_range<Input>,
                "weft: map reads a range, or a Generator that is passed with std::move");
  using Type = RangeFeed<Input, F>;
};

template <class T, class F>
struct FeedFor<Generator<T>, F> {
  using Type = GeneratorFeed<T, F>;
};

}  // namespace detail

/// A `Generator` of the results of `co_await function(item)`, with `Void` for `void`. `input` is a
/// range, which is borrowed if it is named, or a `Generator`. It is read only as results are asked
/// for, so it may be endless. Each call is a task that owns its item, and at most `limit` are in
/// flight.
///
/// At the first failure, or at `aclose`, it cancels and awaits the rest; their errors go to the
/// exception handler. Dropping it cancels them without waiting, so calls that borrow the caller's
/// locals need `aclose`.
///
/// Cancellation: reaches each call once, and is raised when all have ended. It ends the generator.
/// Throws: std::invalid_argument if `limit` is zero.
template <class Input, class F>
[[nodiscard]] auto map(Input&& input, std::size_t limit, F&& function, MapOptions options = {}) {
  using Function = detail::Taken<F>;
  using Feed = typename detail::FeedFor<Input, Function>::Type;
  static_assert(std::is_invocable_v<Function&, typename Feed::Item>,
                "weft: map's function takes one item, by value or by const reference");
  detail::check_map_limit(limit);
  return detail::run_map<detail::MapResult<Function, typename Feed::Item>>(
      std::make_shared<Feed>(std::forward<Input>(input),
                             detail::take_callable(std::forward<F>(function))),
      limit, options.ordered);
}

}  // namespace weft
