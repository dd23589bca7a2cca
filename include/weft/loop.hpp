#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <weft/executor.hpp>

namespace weft {

struct LoopOptions {
  /// The clock starts at zero, and jumps to the next timer when nothing is ready or out on a
  /// thread.
  bool virtual_time = false;
  /// For a loop that another event loop drives: called, on any thread, when `run_once` is needed
  /// sooner than it said. It must not throw, nor call `run_once` itself.
  std::function<void()> wake = nullptr;
};

/// A serial, first-in first-out executor. Its callbacks and tasks take turns exactly as in asyncio,
/// and each sees the writes of the one before.
class Loop : public Executor {
 public:
  /// A loop that runs while a thread is in `run` or `run_once`.
  explicit Loop(LoopOptions options = {});

  /// A loop that rides on a pool and runs by itself. It holds no thread or descriptor.
  explicit Loop(const Executor& pool);

  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  /// Cancels the tasks and waits for them; callbacks that are left are destroyed unrun. A thread
  /// that is running an executor cannot wait for a riding loop, whose tasks then finish on the
  /// pool.
  ~Loop();

  /// Runs `coro` as a task until it is done, and gives its value or throws. Other tasks are left.
  ///
  /// Throws: also std::logic_error, at once, on a thread that is running an executor, or if
  /// another thread is driving the loop.
  template <class A>
  auto run(A&& coro) const {
    check_may_run();
    const auto task = create_task(std::forward<A>(coro));
    run_until_done(task);
    return task.result();
  }

  /// Runs one iteration without blocking, and says when the next is needed: a time that has come if
  /// something is ready, the next timer's, or never.
  ///
  /// Throws: std::logic_error if the loop rides a pool or is already running.
  std::optional<TimePoint> run_once() const;

  /// A descriptor that is readable when `run_once` has I/O or work from other threads to handle,
  /// for another event loop to watch.
  ///
  /// Throws: std::logic_error if the loop rides a pool.
  [[nodiscard]] int descriptor() const;

  /// Does what the destructor does, and waits for it without blocking.
  ///
  /// Cancellation: arrives when the loop has closed.
  /// Throws: std::logic_error in a task of this loop, which would wait for itself.
  [[nodiscard]] Future<> aclose() const;

 private:
  void check_may_run() const;
  void run_until_done(const AnyFuture& future) const;
};

}  // namespace weft
