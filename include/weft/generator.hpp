#pragma once

#include <type_traits>
#include <weft/detail/compose/generator_frame.hpp>

namespace weft {

/// Thrown at the `co_yield` where `aclose` finds a generator. It is no `std::exception`, so that
/// ordinary handlers let it pass.
class GeneratorExit final {};

/// The type of a coroutine that gives a `T` at each `co_yield`, and may `co_await` in between. It
/// is lazy, and each step runs inside the task that asks for it. It must stay where it is while a
/// step is under way.
///
/// Dropping it destroys its locals where it stands. Clean-up that has to wait needs `aclose`.
template <class T>
class [[nodiscard("a Generator does nothing until next() is awaited")]] Generator {
  static_assert(std::is_object_v<T>, "weft: a Generator gives values, not references or void");

 public:
  using promise_type = detail::GeneratorPromise<T>;

  /// Has ended, like one that has been moved from.
  Generator() noexcept = default;

  /// Runs to the next `co_yield`, and gives a `std::optional<T>` that is empty at the end. A
  /// failure is given once, and ends the generator.
  ///
  /// Cancellation: arrives at the generator's own `co_await`s.
  /// Throws: InvalidStateError if another step is under way.
  detail::StepOf<detail::NextOperation<T>> next() noexcept { return {&frame_}; }

  /// Throws `GeneratorExit` at the generator's `co_yield`, and waits for it to end.
  ///
  /// Cancellation: arrives at the generator's own `co_await`s.
  /// Throws: any other exception that the generator ends with; InvalidStateError if it yields
  /// again, or another step is under way.
  detail::StepOf<detail::CloseOperation> aclose() noexcept { return {&frame_}; }

 private:
  friend promise_type;
  explicit Generator(detail::Frame& frame) noexcept : frame_(frame) {}

  detail::GeneratorFrame frame_;
};

}  // namespace weft
