#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>
#include <weft/detail/sched/scheduler.hpp>

#include "sched/gate.hpp"
#include "sched/inbox.hpp"
#include "sched/poller.hpp"

namespace weft::detail {

class Worker;

/// A set of workers and what they share: the inbox for other threads, the alarm and the poller.
class WorkerPool final : public Scheduler {
 public:
  explicit WorkerPool(unsigned workers);
  ~WorkerPool() override;

  /// Starts the threads. `stop` must follow, even if this throws.
  void start();

  void arm(Timer& timer) noexcept override;
  [[nodiscard]] Poller& poller() noexcept override { return poller_; }
  [[nodiscard]] bool should_yield() noexcept override;
  void stop() noexcept override;
  [[nodiscard]] SchedulerRef share() noexcept override;

  /// The calling thread's worker, if it is one of this pool's, whatever it is running.
  [[nodiscard]] Worker* own_worker() const noexcept;

  [[nodiscard]] std::span<const std::unique_ptr<Worker>> team() const noexcept { return team_; }
  [[nodiscard]] bool stopping() const noexcept { return stopping_.load(kSeqCst); }

  [[nodiscard]] Inbox& inbox() noexcept { return inbox_; }

  /// The alarm is set for the earliest timer of any worker, or earlier.
  [[nodiscard]] TimePoint alarm() const noexcept { return alarm_.load(kSeqCst); }

  /// Gives every worker's due timers to `worker`, and sets the alarm for the rest.
  void answer_alarm(Worker& worker) noexcept;

 private:
  void submit(Job& job) noexcept override;
  void advance_alarm(TimePoint when) noexcept;

  Poller poller_;
  std::vector<std::unique_ptr<Worker>> team_;
  std::vector<std::thread> threads_;
  Atomic<bool> stopping_{false};

  alignas(kCacheLine) Idle idle_;

  alignas(kCacheLine) Atomic<TimePoint> alarm_{kNever};
  std::mutex alarm_mutex_;

  alignas(kCacheLine) Gate gate_;
  Inbox inbox_;
};

}  // namespace weft::detail
