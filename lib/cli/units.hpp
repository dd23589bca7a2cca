#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Numbers as people write them. Each reader throws Refusal, saying what it expected.
namespace weft::cli {

[[nodiscard]] std::uint32_t parse_count(std::string_view text);

/// A failing exit status, from 1 to 255.
[[nodiscard]] int parse_status(std::string_view text);

/// Seconds, or amounts with units: `0.5`, `250ms`, `10m`, `1d2h`.
[[nodiscard]] std::chrono::nanoseconds parse_duration(std::string_view text);

/// Bytes: `K`, `M`, `G`, `T` and `Ki`, `Mi`... are powers of 1024; `k`, `m`, `g`, `t` of 1000.
[[nodiscard]] std::uint64_t parse_size(std::string_view text);

/// `N`, `N%`, `+N` or `-N`, the last three relative to `processors`. Only `0` gives 0.
[[nodiscard]] std::size_t parse_slots(std::string_view text, unsigned processors);

/// Expands C escapes such as `\t` and `\0`.
[[nodiscard]] std::string parse_escapes(std::string_view text);

[[nodiscard]] inline double seconds_of(std::chrono::duration<double> duration) {
  return duration.count();
}

/// `0.25s`, `12s`, `3m05s`, `2h07m`.
[[nodiscard]] std::string format_duration(std::chrono::duration<double> duration);

}  // namespace weft::cli
