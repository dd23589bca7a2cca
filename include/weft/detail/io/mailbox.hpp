#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>
#include <weft/coro.hpp>

namespace weft::detail {

/// Brings the steps of another library's operation, from any thread, to the task that awaits it.
/// They run inside that task, and so never at the same time as the operation's cancel.
class Mailbox : public Pinned {
 public:
  virtual ~Mailbox() = default;

  /// Any thread. After `serve` has ended, the step is destroyed unrun.
  template <class F>
  void post(F function) {
    struct StepWith final : Step {
      explicit StepWith(F&& given) : function(std::move(given)) {}
      void run() override { std::move(function)(); }

      F function;
    };
    push(std::make_unique<StepWith>(std::move(function)));
  }

  /// Any thread: the operation is over.
  void finish(bool succeeded) noexcept;

  /// Raises a cancel that is pending. Otherwise runs steps until `finish`, and passes any cancel on
  /// to `cancel`. If the operation succeeds all the same, that cancel is left pending, so that the
  /// result is not lost.
  [[nodiscard]] Coro<> serve();

 private:
  struct Step {
    virtual ~Step() = default;
    virtual void run() = 0;
  };
  using Steps = std::vector<std::unique_ptr<Step>>;
  class Arrival;

  virtual void cancel() = 0;

  void push(std::unique_ptr<Step> step);
  void notify(std::unique_lock<std::mutex> lock) noexcept;
  [[nodiscard]] bool run_steps();

  std::mutex mutex_;
  Steps steps_;
  TaskState* waiter_ = nullptr;
  bool finished_ = false;
  bool succeeded_ = false;
  bool closed_ = false;
};

}  // namespace weft::detail
