#pragma once

#include <memory>
#include <utility>
#include <weft/pool.hpp>

namespace weft {
namespace detail {

class SignalInbox;

/// Catches SIGINT and SIGTERM for `run`, unless they are ignored.
class Interruption : public Pinned {
 public:
  explicit Interruption(bool wanted);
  ~Interruption();

  /// If signals are wanted: blocks until `task` is done, and cancels it on the first.
  void watch(const AnyFuture& task) const;

 private:
  std::unique_ptr<SignalInbox> inbox_;
};

}  // namespace detail

struct RunOptions {
  /// Zero means `available_processors()`.
  unsigned workers = 0;
  /// SIGINT or SIGTERM cancels the coroutine, and a second one kills the process. A signal that is
  /// ignored stays so. Without this, weft installs no handler.
  bool cancel_on_signal = false;
};

/// Makes a `Pool`, runs `coro` on it, cancels and awaits the tasks that are left, and gives the
/// value or throws.
///
/// Throws: also std::logic_error, at once, on a thread that is running an executor.
template <class A>
auto run(A&& coro, RunOptions options = {}) {
  detail::check_may_block("run");
  const detail::Interruption interruption(options.cancel_on_signal);
  const Pool pool({.workers = options.workers});
  const auto task = pool.create_task(std::forward<A>(coro));
  interruption.watch(task);
  return task.get();
}

}  // namespace weft
