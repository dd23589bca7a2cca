#pragma once

#include <chrono>
#include <optional>

namespace weft {

/// A time on an executor's clock: the steady clock, or a virtual one that starts at zero.
using TimePoint = std::chrono::steady_clock::time_point;

/// The deadline that never comes.
inline constexpr TimePoint kNever = TimePoint::max();

/// A length of time as a parameter: any `std::chrono` duration, or `std::nullopt` for no limit.
/// It is rounded up to a nanosecond and never overflows; a negative one counts as zero.
class Delay {
 public:
  constexpr Delay(std::nullopt_t /*no limit*/ = std::nullopt) noexcept {}

  /// Throws: std::invalid_argument if `length` is not a number.
  template <class Rep, class Period>
  constexpr Delay(std::chrono::duration<Rep, Period> length) {
    const double rough = std::chrono::duration<double, std::nano>(length).count();
    if (rough <= 0) {
      length_ = {};
    } else if (rough < kLongest) {
      length_ = std::chrono::ceil<std::chrono::nanoseconds>(length);
    } else if (!(rough >= kLongest)) {
      refuse_nan();
    }
  }

  template <class Rep, class Period>
  constexpr Delay(std::optional<std::chrono::duration<Rep, Period>> length)
      : Delay(length ? Delay(*length) : Delay()) {}

  [[nodiscard]] constexpr bool zero() const noexcept { return length_.count() == 0; }
  [[nodiscard]] constexpr bool endless() const noexcept { return length_ == kEndless; }

  [[nodiscard]] constexpr TimePoint after(TimePoint start) const noexcept {
    return length_ < kNever - start ? start + length_ : kNever;
  }

 private:
  static constexpr double kLongest = 9e18;  // Just below the range of the clock.
  static constexpr auto kEndless = std::chrono::nanoseconds::max();

  [[noreturn]] static void refuse_nan();

  std::chrono::nanoseconds length_ = kEndless;
};

}  // namespace weft
