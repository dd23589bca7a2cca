#pragma once

#include <cstdint>
#include <weft/detail/sched/job.hpp>
#include <weft/time.hpp>

namespace weft::detail {

class TimerQueue;

/// A job that becomes ready at a deadline. Arm it with `Scheduler::arm`.
class Timer : public Job {
 public:
  /// A pool runs a kBrief job on the spot, even in the middle of a task. It runs no user code but
  /// the stop callbacks that a cancel reaches, which must suit any thread anyway.
  enum class Kind : std::uint8_t { kOrdinary, kBrief };

  Timer(Action on_turn, Kind kind) noexcept : Job(on_turn), kind_(kind) {}

  /// Any thread. True if the timer was still waiting; its job then neither runs nor is discarded.
  [[nodiscard]] bool disarm() noexcept;

  [[nodiscard]] bool brief() const noexcept { return kind_ == Kind::kBrief; }

  TimePoint deadline;

 private:
  friend TimerQueue;
  static constexpr std::uint8_t kNoBucket = 255;

  TimerQueue* queue_ = nullptr;
  Timer* previous_ = nullptr;
  std::uint8_t bucket_ = kNoBucket;
  Kind kind_;
};

}  // namespace weft::detail
