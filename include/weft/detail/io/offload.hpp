#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <weft/context.hpp>
#include <weft/detail/task/completion.hpp>
#include <weft/detail/task/slot.hpp>

namespace weft::detail {

/// A wait for a plain function that runs on a thread outside the executor.
class Offload : public Completion {
 protected:
  Offload() { hold_.emplace(); }
  ~Offload() = default;

  /// On the other thread.
  void run() noexcept {
    context_.run([this] { call(); });
  }

  /// In a simulation, makes the function one job among the others, so that the seed decides when it
  /// runs, and gives true.
  [[nodiscard]] bool post_if_simulated() {
    Scheduler& executor = *thread_state.scheduler;
    if (!executor.simulated()) return false;
    executor.post(*new Simulated(*this));
    return true;
  }

  /// From `interrupt`, before it asks the function to stop. The result may then be partial, so it
  /// is not given even if the cancel is withdrawn.
  void spoil() noexcept { spoilt_.store(true, kRelaxed); }

  /// Lets a virtual clock go on, and puts a cancel before the function's `own` failure.
  [[nodiscard]] Failure conclude(Failure own) noexcept {
    hold_.reset();
    if (failure) return std::move(failure);
    return spoilt_.load(kRelaxed) ? Failure::cancellation() : std::move(own);
  }

 private:
  struct Simulated : Job, Cached {
    explicit Simulated(Offload& owner) noexcept : Job(&take_turn), offload(owner) {}

    static void take_turn(Job& job, Fate /*executors wait for the caller*/) noexcept {
      const std::unique_ptr<Simulated> self(static_cast<Simulated*>(&job));
      self->offload.run();
      self->offload.complete();
    }

    Offload& offload;
  };

  virtual void call() noexcept = 0;

  Context context_ = copy_context();
  std::optional<ClockHold> hold_;
  Atomic<bool> spoilt_{false};
};

template <class Way, class F>
class OffloadOperation;

/// `Way` is an `Offload` that is made from a `Way::Setting`. It has `start`, and `invoke(F&)`.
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
