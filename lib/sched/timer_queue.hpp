#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <weft/detail/sched/memory.hpp>
#include <weft/detail/sched/ref.hpp>
#include <weft/detail/sched/spin_lock.hpp>
#include <weft/detail/sched/timer.hpp>

namespace weft::detail {

/// Timers in exact order, by deadline and then by arming, with O(1) arming and disarming.
///
/// It is a radix heap. A timer's bucket is named by the highest digit in which its deadline differs
/// from `base_`, the last time that the queue looked at, and by that digit's value. So buckets are
/// in order, and equal deadlines share one. When the first bucket's time comes, its timers spread
/// over finer buckets. Most timers are disarmed before that, and are never sorted at all.
///
/// Any thread may call any function.
class TimerQueue : public Pinned {
 public:
  enum class [[nodiscard]] OnArm : std::uint8_t { kArmed, kEarliest, kRefused };

  OnArm arm(Timer& timer) noexcept;
  [[nodiscard]] bool disarm(Timer& timer) noexcept;

  /// No timer is due before this; one that was disarmed may make it too early. Lowering it and
  /// reading it are sequentially consistent, which a pool's alarm relies on.
  [[nodiscard]] TimePoint next_deadline() const noexcept { return next_.load(kSeqCst); }

  /// Moves the timers that are due at `now` to `due`, in order.
  void expire(TimePoint now, JobList& due) noexcept;

  /// Discards every timer, and refuses later ones.
  void close() noexcept;

 private:
  static constexpr unsigned kDigitBits = 3;
  static constexpr unsigned kOverdue = 0;  // Deadlines up to `base_`. No digit maps to it.
  static constexpr unsigned kBuckets = (63 / kDigitBits) << kDigitBits;

  struct Bucket {
    Timer* oldest;    // Of a circular list.
    TimePoint floor;  // The earliest deadline since the bucket was last empty.
  };
  struct Buckets : Cached, std::array<Bucket, kBuckets> {};

  [[nodiscard]] unsigned bucket_for(TimePoint deadline) const noexcept;
  [[nodiscard]] unsigned first_bucket() const noexcept;
  void link(Timer& timer) noexcept;
  [[nodiscard]] Job* empty_bucket(unsigned index) noexcept;

  SpinLock lock_;
  bool closed_ = false;
  Atomic<TimePoint> next_{kNever};
  TimePoint base_;
  std::array<std::uint64_t, (kBuckets + 63) / 64> occupied_{};
  std::unique_ptr<Buckets> buckets_;  // Made on first use: most loops have no timer.
};

}  // namespace weft::detail
