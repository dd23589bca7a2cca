#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <memory>
#include <stdexcept>
#include <weft/detail/compose/proxy_wait.hpp>
#include <weft/executor.hpp>
#include <weft/promise.hpp>
#include <weft/uncancellable.hpp>
#include <weft/wait.hpp>
#include <weft/wait_for.hpp>

namespace weft::detail {
namespace {

/// What the callbacks of one wait share. They may run after it has ended.
struct WaitProgress {
  explicit WaitProgress(std::size_t count) : unfinished(count) {}

  std::atomic<std::size_t> unfinished;
  Promise<> waiter;
};

/// Takes a wait's callbacks back, however it ends.
struct Subscriptions : Pinned {
  explicit Subscriptions(const std::vector<AnyFuture>& watched) : futures(watched) {
    ids.reserve(futures.size());
  }
  ~Subscriptions() {
    timer.cancel();
    for (std::size_t i = 0; i < ids.size(); ++i) futures[i].remove_done_callback(ids[i]);
  }

  const std::vector<AnyFuture>& futures;
  std::vector<CallbackId> ids;
  Handle timer;
};

bool ends_the_wait(const AnyFuture& done, ReturnWhen when) {
  return when == ReturnWhen::kFirstCompleted ||
         (when == ReturnWhen::kFirstException && !done.cancelled() && done.state().slot().failure);
}

}  // namespace

std::vector<std::size_t> first_mentions(const std::vector<AnyFuture>& futures) {
  absl::flat_hash_set<const FutureState*> seen(2 * futures.size());  // Growing must not throw.
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < futures.size(); ++i) {
    if (seen.insert(&futures[i].state()).second) positions.push_back(i);
  }
  return positions;
}

Coro<> wait_until(std::vector<AnyFuture> futures, WaitOptions options) {
  if (futures.empty()) throw std::invalid_argument("weft: wait needs at least one future");
  const auto progress = std::make_shared<WaitProgress>(futures.size());
  Subscriptions subscriptions(futures);
  if (!options.timeout.endless()) {
    subscriptions.timer = current_executor().call_later(
        options.timeout, [progress] { progress->waiter.set_result(); });
  }
  for (const AnyFuture& future : futures) {
    subscriptions.ids.push_back(
        future.add_done_callback([progress, when = options.return_when](const AnyFuture& done) {
          if (--progress->unfinished == 0 || ends_the_wait(done, when)) {
            progress->waiter.set_result();
          }
        }));
  }
  const bool needs_all = options.timeout.endless() &&
                         (options.return_when == ReturnWhen::kAllCompleted || futures.size() == 1);
  AnyFuture ended = progress->waiter.get_future();
  const std::span<const AnyFuture> needed(futures.data(), needs_all ? futures.size() : 0);
  co_await propagate(ProxyWait<void>::Description{&ended, "a wait", needed});
}

Coro<> cancel_and_wait(AnyFuture future, bool may_borrow) {
  const std::vector<AnyFuture> watched(1, future);
  const auto waiter = std::make_shared<Promise<>>();
  Subscriptions subscriptions(watched);
  subscriptions.ids.push_back(future.add_done_callback([waiter] { waiter->set_result(); }));
  future.cancel();
  // asyncio lets a cancel end this wait. On a pool, what was started here may be running by now.
  if (may_borrow && thread_state.serial == nullptr) {
    co_await propagate(uncancellable(waiter->get_future()));
  } else {
    co_await propagate(waiter->get_future());
  }
  if (future.state().slot().failure.is_cancellation()) co_await fail(Failure::of(TimeoutError()));
}

}  // namespace weft::detail
