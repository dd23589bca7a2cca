#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "sched/gate.hpp"
#include "sched/poller.hpp"
#include "sched/serial_scheduler.hpp"

namespace weft::detail {

/// A loop that runs only while a thread drives it, on the steady clock or a virtual one.
class DrivenLoop final : public SerialScheduler {
 public:
  DrivenLoop(bool virtual_time, std::function<void()> wake) noexcept
      : hosted(wake != nullptr), virtual_time_(virtual_time), wake_(std::move(wake)) {}

  /// The right to drive the loop, for a scope.
  class Driver : public Pinned {
   public:
    /// Throws: std::logic_error if the loop is being driven already.
    explicit Driver(DrivenLoop& loop);
    ~Driver();

    /// Runs one iteration without blocking.
    void iterate() noexcept;

    /// Blocks until there may be something to run, or until `limit` on the steady clock.
    void wait(TimePoint limit = kNever) noexcept;

    /// When to iterate next, unless the wake hook is called first.
    [[nodiscard]] TimePoint next_needed() noexcept;

   private:
    DrivenLoop& loop_;
    SchedulerScope scope_;
  };

  /// Whether another event loop drives this one, and so will come back to it.
  Atomic<bool> hosted;
  /// Whether its owner was destroyed while it was running.
  Atomic<bool> abandoned{false};

  [[nodiscard]] bool driven() const noexcept { return driven_.load(kAcquire); }

  [[nodiscard]] TimePoint now() const noexcept override;
  [[nodiscard]] Poller& poller() override;
  void hold_clock(int change) noexcept override { clock_holds_.fetch_add(change, kRelaxed); }
  void stop() noexcept override;

 private:
  void submit(Job& job) noexcept override;
  void wait_in(Poller& poller, TimePoint limit) noexcept;
  void poll_io() noexcept;
  void take_events(Poller& poller) noexcept;
  [[nodiscard]] bool may_jump() const noexcept;

  const bool virtual_time_;
  const std::function<void()> wake_;
  Atomic<TimePoint> virtual_now_{};
  Atomic<int> clock_holds_{0};
  Atomic<bool> driven_{false};
  Gate gate_;

  // A loop without I/O holds no descriptor: it waits for the bell until it has a poller.
  Bell bell_;
  std::mutex poller_mutex_;
  std::optional<Poller> poller_storage_;
  Atomic<Poller*> poller_{nullptr};
  TimePoint alarm_ = kNever;
  TimePoint last_poll_;
};

}  // namespace weft::detail
