#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <weft/context.hpp>
#include <weft/detail/task/completion.hpp>
#include <weft/detail/task/slot.hpp>

namespace weft::detail {

/// A wait for a plain function that runs on a thread outside the executor.
class Offload : public Completion {
 public:
  /// Raises a cancel that is pending, without starting the function.
  bool start(Resumer next);

 protected:
  Offload() { hold_.emplace(); }
  ~Offload() = default;

  /// On the other thread.
  void run() noexcept;

  /// From `interrupt`, before it asks the function to stop. Unless the function has ended, its
  /// result may then be partial, so it is not given even if the cancel is withdrawn.
  void spoil() noexcept { spoilt_.store(true, kRelaxed); }

  /// Lets a virtual clock go on. A cancel replaces the function's value, but is put off for its
  /// `own` error, unless that may be an answer to the request to stop.
  [[nodiscard]] Failure conclude(Failure own) noexcept;

 private:
  struct Simulated;

  /// Has another thread call `run` and then `complete`.
  virtual void hand_over() = 0;
  virtual void call() noexcept = 0;

  Context context_ = copy_context();
  std::optional<ClockHold> hold_;
  Atomic<bool> spoilt_{false};
  bool whole_ = false;  // The function ended before anyone asked it to stop.
};

template <class Way, class F>
class OffloadOperation;

/// `Way` is an `Offload` that is made from a `Way::Setting`. It has `invoke(F&)`.
template <class Way, class F>
struct [[nodiscard("this does nothing until it is awaited")]] Offloaded {
  using Operation = OffloadOperation<Way, F>;

  Offloaded(typename Way::Setting how, F what) : setting(how), function(std::move(what)) {}

  typename Way::Setting setting;
  F function;
};

template <class Way, class F>
class OffloadOperation final : public Way {
 public:
  using Value = std::remove_cvref_t<decltype(std::declval<Way&>().invoke(std::declval<F&>()))>;

  explicit OffloadOperation(Offloaded<Way, F> description)
      : Way(description.setting), function_(std::move(description.function)) {}

  Failure take_failure() noexcept { return this->conclude(std::move(result_.failure)); }
  Value take_value() { return result_.take(); }

 private:
  void call() noexcept override {
    try {
      F function = std::move(function_);  // So that what it owns is destroyed on this thread too.
      if constexpr (std::is_void_v<Value>) {
        this->invoke(function);
      } else {
        result_.emplace(this->invoke(function));
      }
    } catch (...) {
      result_.failure = Failure::current();
    }
  }

  F function_;
  Slot<Value> result_;
};

}  // namespace weft::detail
