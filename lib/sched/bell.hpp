#pragma once

#include <atomic>
#include <cstdint>
#include <weft/time.hpp>

namespace weft::detail {

/// What idle threads wait for until they have a descriptor to watch too. It is a futex, which wakes
/// a thread sooner than epoll does. Rings that nobody has heard yet count as one.
class Bell {
 public:
  enum class [[nodiscard]] Heard : std::uint8_t { kRing, kNothing, kRetirement };

  /// Stirs up to `threads` waiters, of which one hears it. False if the bell has been retired.
  [[nodiscard]] bool ring(int threads = 1) noexcept;

  /// `limit` is on the steady clock.
  Heard wait(TimePoint limit) noexcept;

  /// Ends all waits, now and later. True if a ring had not been heard; the caller must pass it on.
  [[nodiscard]] bool retire() noexcept;

 private:
  static constexpr std::uint32_t kRung = 1;
  static constexpr std::uint32_t kRetired = 2;

  void wake(int threads) noexcept;

  std::atomic<std::uint32_t> word_{0};
};

}  // namespace weft::detail
