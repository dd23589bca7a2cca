#pragma once

#include <cstdint>
#include <weft/detail/sched/atomic.hpp>
#include <weft/detail/sched/job.hpp>

namespace weft::detail {

/// A loop's queue. One thread at a time is its carrier and uses a plain list; others push on an
/// atomic inbox. The inbox word also says whether the loop has a carrier, so a push and the
/// decision to wake the loop are one step.
class SerialQueue {
 public:
  enum class [[nodiscard]] OnPush : std::uint8_t { kQueued, kWake, kRefused };

  /// Any thread. After kWake the loop counts as carried, and the caller must find it a carrier.
  OnPush hand_in(Job& job) noexcept {
    std::uintptr_t word = inbox_.load(kRelaxed);
    do {
      if (word == kClosed) return OnPush::kRefused;
      job.next = chain_of(word);
      // Release: for collect(). Acquire: pairs with rest(), to pass the loop to its next carrier.
    } while (!inbox_.compare_exchange_weak(word, reinterpret_cast<std::uintptr_t>(&job), kAcqRel,
                                           kRelaxed));
    return word == kResting ? OnPush::kWake : OnPush::kQueued;
  }

  /// Any thread: becomes the carrier without being woken. False if the loop was not resting.
  bool stop_resting() noexcept {
    std::uintptr_t resting = kResting;
    return inbox_.compare_exchange_strong(resting, kCarried, kAcquire, kRelaxed);
  }

  // The rest is for the carrier.

  void push(Job& job) noexcept { ready_.push(job); }
  [[nodiscard]] bool empty() const noexcept { return ready_.empty(); }
  [[nodiscard]] bool ends_with(const Job* job) const noexcept { return ready_.ends_with(job); }
  [[nodiscard]] Job* take_all() noexcept { return ready_.take_all(); }

  /// Appends what other threads have handed in.
  void collect() noexcept {
    if (chain_of(inbox_.load(kRelaxed)) != nullptr) collect_leaving(kCarried);
  }

  /// Gives the loop up, unless something has been handed in. Precondition: `empty()`.
  [[nodiscard]] bool rest() noexcept {
    std::uintptr_t carried = kCarried;
    return inbox_.compare_exchange_strong(carried, kResting, kRelease, kRelaxed);
  }

  /// Collects for the last time; `hand_in` refuses from now on.
  void close() noexcept { collect_leaving(kClosed); }
  [[nodiscard]] bool closed() const noexcept { return inbox_.load(kRelaxed) == kClosed; }

 private:
  // Any other value is the newest job of a chain.
  static constexpr std::uintptr_t kCarried = 0;
  static constexpr std::uintptr_t kResting = 1;
  static constexpr std::uintptr_t kClosed = 2;

  static Job* chain_of(std::uintptr_t word) noexcept {
    return word > kClosed ? reinterpret_cast<Job*>(word) : nullptr;
  }

  void collect_leaving(std::uintptr_t word) noexcept {
    for_each_job(reversed(chain_of(inbox_.exchange(word, kAcquire))),
                 [this](Job& job) { push(job); });
  }

  JobList ready_;
  Atomic<std::uintptr_t> inbox_{kResting};
};

}  // namespace weft::detail
