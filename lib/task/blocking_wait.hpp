#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <weft/detail/task/future_state.hpp>

namespace weft::detail {

/// Lets a plain thread wait for a future. The destructor waits too.
class BlockingWait final : Watcher {
 public:
  explicit BlockingWait(FutureState& future) noexcept : Watcher(nullptr, nullptr) {
    future.subscribe(*this);
  }
  BlockingWait(const BlockingWait&) = delete;
  BlockingWait& operator=(const BlockingWait&) = delete;

  ~BlockingWait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return done_; });
  }

  [[nodiscard]] bool wait_for(std::chrono::nanoseconds limit) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, limit, [this] { return done_; });
  }

 private:
  void notify() noexcept override {
    const std::lock_guard guard(mutex_);
    done_ = true;
    changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool done_ = false;
};

}  // namespace weft::detail
