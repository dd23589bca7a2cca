#include <atomic>
#include <thread>

#include "wide/operation.hpp"

namespace bench::wide {
namespace {

// Hands out callbacks, and completes a future when the expected number of them have run.
class Countdown {
 public:
  explicit Countdown(long calls) : calls_(calls), remaining_(calls) {}

  auto callback() {
    return [this] {
      if (--remaining_ != 0) return;
      // Moved out first, as the waiter destroys this object as soon as it wakes.
      const weft::Promise<long> done = std::move(done_);
      done.set_result(long{calls_});
    };
  }

  weft::Future<long> finished() const { return finished_; }

 private:
  long calls_;
  std::atomic<long> remaining_;
  weft::Promise<long> done_;
  weft::Future<long> finished_ = done_.get_future();
};

weft::Coro<long> call_soon(long size) {
  Countdown countdown(size);
  const weft::Executor executor = weft::current_executor();
  for (long i = 0; i < size; ++i) executor.call_soon(countdown.callback());
  co_return co_await countdown.finished();
}

weft::Coro<long> call_from_thread(long size) {
  Countdown countdown(size);
  const std::jthread caller([&, executor = weft::current_executor()] {
    for (long i = 0; i < size; ++i) executor.call_soon(countdown.callback());
  });
  co_return co_await countdown.finished();
}

weft::Coro<long> call_later_cancel(long size) {
  const weft::Executor executor = weft::current_executor();
  std::vector<weft::Handle> timers;
  for (long i = 0; i < size; ++i) {
    const std::chrono::seconds scattered(1000 + i * 7919 % 10'007);
    timers.push_back(executor.call_later(scattered, [] {}));
  }
  long cancelled = 0;
  for (const weft::Handle& timer : timers) cancelled += timer.cancel();
  co_return cancelled;
}

weft::Coro<long> add_done_callback(long size) {
  Countdown countdown(size);
  const weft::Promise<> promise;
  const weft::Future<> future = promise.get_future();
  for (long i = 0; i < size; ++i) future.add_done_callback(countdown.callback());
  promise.set_result();
  co_return co_await countdown.finished();
}

weft::Coro<long> remove_done_callback(long size) {
  const weft::Promise<> promise;
  const weft::Future<> future = promise.get_future();
  std::vector<weft::CallbackId> ids;
  for (long i = 0; i < size; ++i) ids.push_back(future.add_done_callback([] {}));
  long removed = 0;
  for (const weft::CallbackId& id : ids) removed += future.remove_done_callback(id);
  promise.set_result();
  co_return removed;
}

const Operations kCallbacks{
    {"call_soon", call_soon},
    {"call_from_thread", call_from_thread},
    {"call_later_cancel", call_later_cancel},
    {"add_done_callback", add_done_callback},
    {"remove_done_callback", remove_done_callback},
};

}  // namespace
}  // namespace bench::wide
