#pragma once

#include <list>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>
#include <weft/context.hpp>
#include <weft/detail/task/completion.hpp>
#include <weft/detail/task/slot.hpp>

namespace weft::detail {

class BlockingThreads;

/// A wait for a function that runs on one of the threads for blocking code.
class ThreadCall : public Completion {
 public:
  /// Throws: std::system_error if a thread is needed and cannot be had.
  bool start(Resumer next);

 protected:
  explicit ThreadCall(bool stoppable)
      : stop_(stoppable ? std::stop_source() : std::stop_source(std::nostopstate)) {}
  ~ThreadCall() = default;

  /// On the other thread.
  virtual void call(std::stop_token token) noexcept = 0;

  /// Lets the virtual clock go, and puts a cancel before the function's `own` failure.
  [[nodiscard]] Failure conclude(Failure own) noexcept;

 private:
  friend BlockingThreads;

  bool interrupt(const Failure& reason) noexcept final;
  void run() noexcept;

  Context context_ = copy_context();
  std::stop_source stop_;
  std::optional<ClockHold> hold_;
  std::optional<std::list<ThreadCall*>::iterator> place_;  // In the queue, under its lock.
};

template <class F>
class ThreadOperation;

template <class F>
struct [[nodiscard("this does nothing until it is awaited")]] OnThread {
  using Operation = ThreadOperation<F>;

  explicit OnThread(F given) : function(std::move(given)) {}

  F function;
};

template <class F>
class ThreadOperation final : public ThreadCall {
  static constexpr bool kStoppable = std::is_invocable_v<F&, std::stop_token>;

 public:
  using Value = std::remove_cvref_t<typename std::conditional_t<
      kStoppable, std::invoke_result<F&, std::stop_token>, std::invoke_result<F&>>::type>;

  explicit ThreadOperation(OnThread<F> description)
      : ThreadCall(kStoppable), function_(std::move(description.function)) {}

  Failure take_failure() noexcept { return conclude(std::move(result_.failure)); }
  Value take_value() { return result_.take(); }

 private:
  void call(std::stop_token token) noexcept override {
    try {
      F function = std::move(function_);  // So that what it owns is also destroyed on this thread.
      if constexpr (kStoppable) {
        result_.fill(function, std::move(token));
      } else {
        result_.fill(function);
      }
    } catch (...) {
      result_.failure = Failure::current();
    }
  }

  struct Result : Slot<Value> {
    template <class... Args>
    void fill(F& function, Args... args) {
      if constexpr (std::is_void_v<Value>) {
        function(std::move(args)...);
      } else {
        this->emplace(function(std::move(args)...));
      }
    }
  };

  F function_;
  Result result_;
};

}  // namespace weft::detail
