#pragma once

#include <type_traits>
#include <utility>
#include <weft/detail/sched/opaque.hpp>
#include <weft/detail/sched/scheduler.hpp>
#include <weft/detail/task/foreign.hpp>
#include <weft/detail/task/operation.hpp>

namespace weft {

template <class T = void>
class Coro;

namespace detail {

[[noreturn]] void refuse_empty_coro();

template <class T>
class CoroPromise : public AwaitingFrame {
 public:
  Coro<T> get_return_object() noexcept {
    check_layout();
    return Coro<T>(*this);
  }

  template <class U = T>
    requires std::is_convertible_v<U, T>
  void return_value(U&& value) {
    static_cast<Slot<T>*>(slot)->emplace(std::forward<U>(value));
  }
};

template <>
class CoroPromise<void> : public AwaitingFrame {
 public:
  Coro<void> get_return_object() noexcept;
  void return_void() const noexcept {}
};

/// Runs `callee`, which is bound or suspended, inside the current task. True if it suspended.
[[gnu::always_inline]] inline bool call(Frame& callee) noexcept {
  if (stack_is_deep()) [[unlikely]] {
    running.resume_at = callee;
    return true;
  }
  callee.resume();
  return static_cast<bool>(running.resume_at);
}

template <class T>
class CoroOperation {
 public:
  using Value = T;

  explicit CoroOperation(Coro<T>&& coro) : callee_(coro.release()) {}

  template <class Named>
  explicit CoroOperation(Named& /*coro*/) : CoroOperation(Coro<T>()) {
    static_assert(sizeof(Named) == 0, "weft: a Coro runs only once; write std::move(coro)");
  }

  bool start(Resumer next) noexcept {
    callee_.bind(next, result_);
    return call(callee_);
  }
  Failure take_failure() noexcept { return std::move(result_.failure); }
  T take_value() { return result_.take(); }

 private:
  Frame& callee_;
  Slot<T> result_;
};

}  // namespace detail

/// The type of a coroutine that gives a `T`. It is lazy: nothing runs until it is awaited, which
/// runs it inside the current task, or given to `create_task`, `gather` or the like.
///
/// Cancellation: arrives at the coroutine's own `co_await`s.
template <class T>
class [[nodiscard("a Coro does nothing until it is awaited or given to create_task")]] Coro {
 public:
  using promise_type = detail::CoroPromise<T>;
  using Operation = detail::CoroOperation<T>;

  /// Empty, like one that has been moved from. Starting it throws `InvalidStateError`.
  Coro() noexcept = default;

  Coro(Coro&& other) noexcept : frame_(detail::read_alone(std::exchange(other.frame_, nullptr))) {}
  Coro& operator=(Coro other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Coro() {
    if (frame_ != nullptr) [[unlikely]] {
      frame_->drop();
    }
  }

  explicit operator bool() const noexcept { return frame_ != nullptr; }

  // For weft's own layers. Whoever has the frame must run or drop it.
  explicit Coro(detail::Frame& frame) noexcept : frame_(&frame) {}
  [[nodiscard]] detail::Frame& release() {
    if (frame_ == nullptr) [[unlikely]] {
      detail::refuse_empty_coro();
    }
    return *detail::read_alone(std::exchange(frame_, nullptr));
  }

 private:
  detail::Frame* frame_ = nullptr;
};

inline Coro<void> detail::CoroPromise<void>::get_return_object() noexcept {
  check_layout();
  return Coro<void>(*this);
}

namespace detail {

template <class A>
inline constexpr bool kIsCoro = false;
template <class T>
inline constexpr bool kIsCoro<Coro<T>> = true;

}  // namespace detail
}  // namespace weft
