#pragma once

#include "sched/serial_scheduler.hpp"

namespace weft::detail {

/// A loop that is one job of another scheduler, its host, whenever it has something to do.
class RidingLoop final : public SerialScheduler {
 public:
  explicit RidingLoop(Scheduler& host) noexcept : host_(host.share()) {}

  [[nodiscard]] TimePoint now() const noexcept override { return host().now(); }
  [[nodiscard]] Poller& poller() override { return host().poller(); }
  void hold_clock(int change) noexcept override { host().hold_clock(change); }
  [[nodiscard]] bool simulated() const noexcept override { return host().simulated(); }
  void stop() noexcept override;
  [[nodiscard]] bool stop_if_resting() noexcept override;

 private:
  /// The loop as its host's job. While it is queued or running, it holds a reference to the loop.
  struct Turn : Job {
    RidingLoop& loop;
  };

  /// The host's timer for the loop's earliest one. While it is set, it too holds a reference.
  struct Alarm : Timer {
    RidingLoop& loop;
    Atomic<bool> set{false};
  };

  [[nodiscard]] Scheduler& host() const noexcept { return host_->scheduler; }
  void submit(Job& job) noexcept override;

  static void take_turn(Job& job, Fate fate) noexcept;
  static void on_alarm(Job& job, Fate fate) noexcept;

  /// Runs jobs until the loop rests or stops; false if it gave way to others before that.
  [[nodiscard]] bool run_until_rest() noexcept;
  void set_alarm() noexcept;
  bool withdraw_alarm() noexcept;

  SchedulerRef host_;
  Turn turn_{Job(&take_turn), *this};
  Alarm alarm_{Timer(&on_alarm, Timer::Kind::kBrief), *this};
};

}  // namespace weft::detail
