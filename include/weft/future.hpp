#pragma once

#include <exception>
#include <string_view>
#include <type_traits>
#include <utility>
#include <weft/detail/task/callback.hpp>
#include <weft/detail/task/future_wait.hpp>
#include <weft/errors.hpp>

namespace weft {

class Executor;

namespace detail {

[[nodiscard]] Scheduler& scheduler_of(const Executor& executor) noexcept;
[[noreturn]] void refuse_empty_future();

}  // namespace detail

/// Names one done callback, for `remove_done_callback`. Dropping it leaves the callback in place.
class CallbackId {
 public:
  CallbackId() = default;

 private:
  friend class AnyFuture;
  explicit CallbackId(detail::DoneCallback* callback) noexcept
      : callback_(detail::Ref<detail::DoneCallback>::adopt(callback)) {}

  detail::Ref<detail::DoneCallback> callback_;
};

/// A copyable handle to one result, whose type it has forgotten. Any thread may use it, and any
/// number of tasks may await it, which gives no value.
///
/// Cancellation: as in asyncio, cancelling a waiter cancels the future. Await a shared one through
/// `shield`.
class AnyFuture {
 public:
  using Operation = detail::FutureOperation<void>;

  /// Empty, like one that has been moved from. Using it throws `InvalidStateError`.
  AnyFuture() = default;

  explicit operator bool() const noexcept { return static_cast<bool>(state_); }
  friend bool operator==(const AnyFuture&, const AnyFuture&) = default;

  [[nodiscard]] bool done() const { return state().done(); }
  [[nodiscard]] bool cancelled() const { return state().cancelled(); }

  /// The exception that the future ended with, or null.
  ///
  /// Throws: CancelledError if it was cancelled; InvalidStateError if it is pending.
  [[nodiscard]] std::exception_ptr exception() const;

  /// Cancels the future or, for a task or a gather, asks it to end. False if it is too late.
  bool cancel(std::string_view message = {}) const;

  /// Has `callback` run once the future is done: never inline, in the order added, in a copy of
  /// the current context, on the current executor. It takes the future, or nothing.
  ///
  /// Throws: std::logic_error if this thread is not running an executor.
  template <class F>
  CallbackId add_done_callback(F&& callback) const {
    return add(*this, std::forward<F>(callback), detail::current_scheduler("add_done_callback"));
  }

  /// The same, on `executor`.
  template <class F>
  CallbackId add_done_callback(F&& callback, const Executor& executor) const {
    return add(*this, std::forward<F>(callback), detail::scheduler_of(executor));
  }

  /// True if this call kept the callback from running. Once it is scheduled, it is too late.
  bool remove_done_callback(const CallbackId& id) const;

  // For weft's own layers.
  explicit AnyFuture(detail::Ref<detail::FutureState> shared) noexcept
      : state_(std::move(shared)) {}
  [[nodiscard]] detail::FutureState& state() const {
    if (!state_) detail::refuse_empty_future();
    return *state_;
  }
  [[nodiscard]] detail::Ref<detail::FutureState> into_state() && {
    if (!state_) detail::refuse_empty_future();
    return std::move(state_);
  }

 protected:
  template <class Self, class F>
  static CallbackId add(const Self& future, F&& callback, detail::Scheduler& executor) {
    using Function = std::decay_t<F>;
    constexpr bool kTakesFuture = std::is_invocable_v<Function&, Self&>;
    static_assert(kTakesFuture || std::is_invocable_v<Function&>,
                  "weft: a done callback takes the future, or nothing");
    detail::FutureState& shared = future.state();
    auto bound = [self = future, function = Function(std::forward<F>(callback))]() mutable {
      if constexpr (kTakesFuture) {
        detail::call_plainly(function, self);
      } else {
        detail::call_plainly(function);
      }
    };
    CallbackId id(new detail::CallbackWith<detail::DoneCallback, decltype(bound)>(
        std::move(bound), executor, shared));
    shared.subscribe(*id.callback_);
    return id;
  }

 private:
  detail::Ref<detail::FutureState> state_;
};

/// A handle to one result of type `T`. Each reader gets a copy, unless `kCopyableResult<T>` is
/// false: then the first takes the value, and a second gets `InvalidStateError`.
template <class T = void>
class Future : public AnyFuture {
 public:
  using Operation = detail::FutureOperation<T>;
  using AnyFuture::AnyFuture;

  /// Throws: the future's exception; CancelledError; InvalidStateError if it is pending.
  T result() const {
    detail::FutureState& shared = state();
    if (!shared.published()) shared.await_publication();
    shared.retrieve_failure().throw_if_any();
    return detail::read_value<T>(shared);
  }

  /// Blocks a plain thread until the future is done, and gives `result()`.
  ///
  /// Throws: also std::logic_error, at once, if it would block a thread that is running an
  /// executor.
  T get() const {
    state().block();
    return result();
  }

  template <class F>
  CallbackId add_done_callback(F&& callback) const {
    return add(*this, std::forward<F>(callback), detail::current_scheduler("add_done_callback"));
  }

  template <class F>
  CallbackId add_done_callback(F&& callback, const Executor& executor) const {
    return add(*this, std::forward<F>(callback), detail::scheduler_of(executor));
  }
};

}  // namespace weft
