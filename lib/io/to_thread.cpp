#include <absl/container/inlined_vector.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <weft/to_thread.hpp>

#include "sched/linger.hpp"

namespace weft::detail {

/// The process's threads for blocking code. They start when needed, and end when idle.
class BlockingThreads : public Pinned {
 public:
  /// Never destroyed, so that exit() need not wait for a thread, nor pull anything from under one.
  static BlockingThreads& instance() {
    static BlockingThreads* const threads = [] {
      auto* const first = new BlockingThreads;
      // The child has none of the threads, and the lock may be held by one of them.
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&instance()); });
      return first;
    }();
    return *threads;
  }

  void submit(ThreadCall& call) {
    std::list<ThreadCall*> entry{&call};
    const std::lock_guard guard(mutex_);
    if (queue_.size() >= threads_ - busy_ && threads_ < kMaxBlockingThreads) {
      std::thread([this] { work(); }).detach();
      ++threads_;
    }
    call.place_ = entry.begin();
    queue_.splice(queue_.end(), entry);
    news_.store(true, kRelaxed);
    call_a_sleeper();
  }

  /// False if a thread has taken the call.
  bool withdraw(ThreadCall& call) noexcept {
    const std::lock_guard guard(mutex_);
    if (!call.place_) return false;
    queue_.erase(*call.place_);
    call.place_.reset();
    return true;
  }

 private:
  static constexpr std::chrono::seconds kIdleLife{1};

  struct Sleeper {
    std::condition_variable bell;
    bool called = false;
  };

  /// One at a time, and each calls the next. So short calls are left to the threads that are awake.
  void call_a_sleeper() noexcept {
    if (one_is_coming_ || sleepers_.empty() || queue_.empty()) return;
    one_is_coming_ = sleepers_.back()->called = true;
    sleepers_.back()->bell.notify_one();
    sleepers_.pop_back();
  }

  void work() noexcept {
    pthread_setname_np(pthread_self(), "weft-blocking");
    std::unique_lock lock(mutex_);
    while (!queue_.empty() || sleep(lock)) {
      if (queue_.empty()) continue;
      ThreadCall& call = *queue_.front();
      queue_.pop_front();
      call.place_.reset();
      ++busy_;
      call_a_sleeper();
      lock.unlock();
      call.run();
      // Before the task goes on, so that its next call finds this thread free.
      --busy_;
      call.complete();
      lock.lock();
      if (queue_.empty()) linger_for_a_call(lock);
    }
    --threads_;
  }

  void linger_for_a_call(std::unique_lock<std::mutex>& lock) noexcept {
    if (std::exchange(one_is_coming_, true)) return;
    news_.store(false, kRelaxed);
    lock.unlock();
    linger([this] { return news_.load(kRelaxed); });
    lock.lock();
    one_is_coming_ = false;
  }

  /// False if the thread was not needed in time.
  bool sleep(std::unique_lock<std::mutex>& lock) noexcept {
    Sleeper self;
    sleepers_.push_back(&self);
    if (self.bell.wait_for(lock, kIdleLife, [&] { return self.called; })) {
      one_is_coming_ = false;
      return true;
    }
    sleepers_.erase(std::ranges::find(sleepers_, &self));
    return !queue_.empty();
  }

  std::mutex mutex_;
  std::list<ThreadCall*> queue_;
  /// The newest is called first, so that a trickle of calls keeps only one thread alive.
  absl::InlinedVector<Sleeper*, kMaxBlockingThreads> sleepers_;
  bool one_is_coming_ = false;  // To look at the queue, and then to call a sleeper if need be.
  std::atomic<bool> news_{false};
  std::size_t threads_ = 0;
  std::atomic<std::size_t> busy_{0};
};

void ThreadCall::hand_over() { BlockingThreads::instance().submit(*this); }

bool ThreadCall::interrupt(const Failure& reason) noexcept {
  if (!BlockingThreads::instance().withdraw(*this)) {
    if (stop_.stop_possible()) spoil();
    stop_.request_stop();
    return false;
  }
  failure = reason;
  complete();
  return true;
}

}  // namespace weft::detail
