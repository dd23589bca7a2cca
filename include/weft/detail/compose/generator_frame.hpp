#pragma once

#include <coroutine>
#include <optional>
#include <type_traits>
#include <utility>
#include <weft/coro.hpp>

namespace weft {

template <class T>
class Generator;

namespace detail {

// A generator is an ordinary frame that is called once for each step. At a `co_yield` it suspends
// without noting a wait, which counts as a return to its caller. A step that leaves no item has
// ended the generator, whose frame has then freed itself.

/// Where one step of a generator puts its outcome.
struct Step : Slot<> {
  bool closing = false;
  bool yielded = false;
};

template <class T>
struct StepTo : Step {
  std::optional<T> item;
};

/// A generator's frame between its steps, and the right to take the next one.
class GeneratorFrame {
 public:
  GeneratorFrame() noexcept = default;
  explicit GeneratorFrame(Frame& frame) noexcept : frame_(&frame) {}
  GeneratorFrame(GeneratorFrame&& other) noexcept
      : frame_(std::exchange(other.frame_, nullptr)), started_(other.started_) {}
  GeneratorFrame& operator=(GeneratorFrame other) noexcept {
    std::swap(frame_, other.frame_);
    std::swap(started_, other.started_);
    return *this;
  }
  ~GeneratorFrame() {
    if (frame_ != nullptr) frame_->drop();
  }

  /// For an operation's `start` to return.
  ///
  /// Throws: InvalidStateError during another step.
  [[nodiscard]] bool begin(Resumer next, Step& step) {
    if (running_.exchange(true, kAcquire)) [[unlikely]] {
      refuse_second_reader();
    }
    if (frame_ == nullptr) return false;
    if (!std::exchange(started_, true) && step.closing) {
      frame_->drop();
      return false;
    }
    frame_->bind(next, step);
    return call(*frame_);
  }

  [[nodiscard]] Failure end(Step& step) noexcept {
    if (!step.yielded) frame_ = nullptr;
    running_.store(false, kRelease);
    return std::move(step.failure);
  }

  [[nodiscard]] Failure end_closing(Step& step) noexcept;

 private:
  [[noreturn]] static void refuse_second_reader();

  Frame* frame_ = nullptr;
  bool started_ = false;
  Atomic<bool> running_{false};
};

template <class Kind>
struct [[nodiscard("this does nothing until it is awaited")]] StepOf {
  using Operation = Kind;
  GeneratorFrame* generator;
};

template <class T>
class NextOperation {
 public:
  using Value = std::optional<T>;

  explicit NextOperation(StepOf<NextOperation> next) noexcept : generator_(*next.generator) {}
  bool start(Resumer next) { return generator_.begin(next, step_); }
  Failure take_failure() noexcept { return generator_.end(step_); }
  Value take_value() { return std::move(step_.item); }

 private:
  GeneratorFrame& generator_;
  StepTo<T> step_;
};

class CloseOperation {
 public:
  using Value = void;

  explicit CloseOperation(StepOf<CloseOperation> close) noexcept : generator_(*close.generator) {
    step_.closing = true;
  }
  bool start(Resumer next) { return generator_.begin(next, step_); }
  Failure take_failure() noexcept { return generator_.end_closing(step_); }
  void take_value() noexcept {}

 private:
  GeneratorFrame& generator_;
  Step step_;
};

[[noreturn]] void throw_generator_exit();

/// `co_yield Offer<T>{&item}` moves from the item and, in place of throwing `GeneratorExit`, gives
/// false.
template <class T>
struct Offer {
  T* item;
};

template <class T>
class GeneratorPromise : public AwaitingFrame {
  template <bool kThrows>
  struct Pause : std::suspend_always {
    std::conditional_t<kThrows, void, bool> await_resume() const {
      const bool closing = static_cast<Step*>(frame->slot)->closing;
      if constexpr (!kThrows) {
        return !closing;
      } else if (closing) {
        throw_generator_exit();
      }
    }

    Frame* frame;
  };

 public:
  Generator<T> get_return_object() noexcept {
    check_layout();
    return Generator<T>(*this);
  }

  void return_void() const noexcept {}

  template <class U = T>
    requires std::is_convertible_v<U, T>
  Pause<true> yield_value(U&& item) {
    hand_over(std::forward<U>(item));
    return {{}, this};
  }

  Pause<false> yield_value(Offer<T> offer) {
    hand_over(std::move(*offer.item));
    return {{}, this};
  }

 private:
  template <class U>
  void hand_over(U&& item) {
    auto& step = *static_cast<Step*>(slot);
    if (!step.closing) static_cast<StepTo<T>&>(step).item.emplace(std::forward<U>(item));
    step.yielded = true;
  }
};

}  // namespace detail
}  // namespace weft
