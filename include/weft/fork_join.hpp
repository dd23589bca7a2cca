#pragma once

#include <optional>
#include <tuple>
#include <utility>
#include <weft/detail/compose/parallel_region.hpp>

namespace weft {
namespace detail {

template <class F, class G>
using PartValues = std::tuple<PartValue<F>, PartValue<G>>;

/// Runs `left`, and does not leave by an exception while `right` is in another worker's hands.
template <class F, class G>
[[gnu::always_inline]] inline PartValue<F> call_beside(F& left, Part<G>& right,
                                                       WorkerQueues& worker) {
  try {
    return call_part(left);
  } catch (...) {
    if (!worker.parts.reclaim()) static_cast<void>(right.join());
    throw;
  }
}

template <class F, class G>
[[gnu::always_inline]] inline PartValues<F, G> fork_in_region(F& left, G& right,
                                                              const ParallelRegion& region) {
  if (--thread_state.budget < 0) [[unlikely]] {
    region.check_in();
  }
  WorkerQueues& worker = *thread_state.worker;
  Part<G> part(right, region, worker);
  PartValue<F> first = call_beside(left, part, worker);
  if (worker.parts.reclaim()) [[likely]] {
    return {std::move(first), call_part(right)};
  }
  return {std::move(first), part.join().value()};
}

/// Calls `function` inside a parallel region if this thread works for a pool.
template <class F>
[[gnu::noinline]] auto call_in_region(F function) {
  if (thread_state.worker == nullptr || thread_state.region != nullptr) return function();
  std::optional<decltype(function())> result;
  auto body = [&] { result.emplace(function()); };
  ParallelRegion::run([](void* call) { (*static_cast<decltype(body)*>(call))(); }, &body);
  return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access)
}

template <class F, class G>
[[gnu::always_inline]] inline PartValues<F, G> fork_two(F& left, G& right) {
  if (const ParallelRegion* const region = thread_state.region) [[likely]] {
    return fork_in_region(left, right, *region);
  }
  return call_in_region([&]() -> PartValues<F, G> {
    if (thread_state.region != nullptr) return fork_in_region(left, right, *thread_state.region);
    return {call_part(left), call_part(right)};  // Braces evaluate from left to right.
  });
}

}  // namespace detail

/// Calls plain functions, in parallel on a pool and one after another elsewhere, and gives their
/// results as a tuple, with `Void` for `void`. They share the caller's task, and may nest freely.
///
/// After a failure it may skip parts that have not started; it waits for the others, and rethrows
/// the leftmost exception.
///
/// Cancellation: on a pool, it throws `CancelledError` within about 50 µs and one part's time.
/// Under more than a hundred nested gathers, add up to 0.4 µs for each level of the longest chain.
template <class F, class G, class... More>
auto fork_join(F&& first, G&& second, More&&... more) {
  if constexpr (sizeof...(More) == 0) {
    return detail::fork_two(first, second);
  } else {
    auto rest = [&] { return fork_join(second, more...); };
    auto [head, tail] = detail::fork_two(first, rest);
    return std::tuple_cat(std::tuple<detail::PartValue<F>>(std::move(head)), std::move(tail));
  }
}

}  // namespace weft
