#pragma once

#include <utility>
#include <weft/executor.hpp>

namespace weft {

struct PoolOptions {
  /// Zero means `available_processors()`.
  unsigned workers = 0;
};

/// Worker threads with their own ready queues, which steal from each other. Its tasks run in
/// parallel, so what they share needs care.
class Pool : public Executor {
 public:
  static constexpr unsigned kMaxWorkers = 8192;

  /// Throws: std::system_error if a thread or a descriptor cannot be had; std::invalid_argument
  /// for more than `kMaxWorkers`.
  explicit Pool(PoolOptions options = {});

  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// Cancels the tasks, also those of loops that ride the pool, waits for them, and runs the
  /// callbacks that are queued. On one of its own workers, it leaves all that to another thread.
  ~Pool();

  /// Runs `coro` as a task, blocks until it is done, and gives its value or throws. Other tasks
  /// go on.
  ///
  /// Throws: also std::logic_error, at once, on a thread that is running an executor.
  template <class A>
  auto run(A&& coro) const {
    detail::check_may_block("run");
    return create_task(std::forward<A>(coro)).get();
  }

  [[nodiscard]] unsigned workers() const noexcept { return scheduler().workers(); }
};

}  // namespace weft
