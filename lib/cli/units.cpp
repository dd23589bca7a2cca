#include "cli/units.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <utility>

#include "cli/refusal.hpp"

namespace weft::cli {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, double>>;

// Fits every result type here, with room for a clock's reading on top.
constexpr double kLargestAmount = 4e18;

[[noreturn]] void refuse_value(std::string_view text, std::string_view expected) {
  throw Refusal("'" + std::string(text) + "' is not " + std::string(expected));
}

// The sum of the number-and-unit pairs in `text`. The first unit that fits is taken.
std::optional<double> sum_amounts(std::string_view text, Units units) {
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    double number = 0;
    const auto [end, error] =
        std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
    if (error != std::errc{} || std::signbit(number) || !std::isfinite(number)) return std::nullopt;
    text = {end, text.end()};
    if (text.starts_with('.')) return std::nullopt;
    const auto* const unit =
        std::ranges::find_if(units, [&](const auto& u) { return text.starts_with(u.first); });
    text.remove_prefix(unit->first.size());
    total += number * unit->second;
  }
  if (total > kLargestAmount) return std::nullopt;
  return total;
}

}  // namespace

std::uint32_t parse_count(std::string_view text) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end()) {
    refuse_value(text, "a whole number from 0 to 4294967295");
  }
  return count;
}

int parse_status(std::string_view text) {
  std::uint8_t status = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), status);
  if (error != std::errc{} || end != text.end() || status == 0) {
    refuse_value(text, "an exit status from 1 to 255");
  }
  return status;
}

std::chrono::nanoseconds parse_duration(std::string_view text) {
  const auto nanoseconds = sum_amounts(
      text, {{"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}, {"d", 86400e9}, {"", 1e9}});
  if (!nanoseconds) refuse_value(text, "a duration such as 30, 0.5, 250ms, 10m or 1d12h");
  return std::chrono::nanoseconds(std::llround(*nanoseconds));
}

std::uint64_t parse_size(std::string_view text) {
  const std::string_view amount = text.ends_with('B') ? text.substr(0, text.size() - 1) : text;
  const auto bytes = sum_amounts(amount, {{"Ki", 0x1p10},
                                          {"Mi", 0x1p20},
                                          {"Gi", 0x1p30},
                                          {"Ti", 0x1p40},
                                          {"K", 0x1p10},
                                          {"M", 0x1p20},
                                          {"G", 0x1p30},
                                          {"T", 0x1p40},
                                          {"k", 1e3},
                                          {"m", 1e6},
                                          {"g", 1e9},
                                          {"t", 1e12},
                                          {"", 1}});
  if (!bytes) refuse_value(text, "a size such as 4096, 100k, 10M or 1.5G");
  return static_cast<std::uint64_t>(*bytes);
}

std::size_t parse_slots(std::string_view text, unsigned processors) {
  std::string_view digits = text;
  const bool percent = digits.ends_with('%');
  const bool relative = digits.starts_with('+') || digits.starts_with('-');
  if (percent) digits.remove_suffix(1);
  if (relative) digits.remove_prefix(1);
  const auto number = sum_amounts(digits, {{"", 1}});
  if (!number || *number > 1e9 || (!percent && *number != std::floor(*number))) {
    refuse_value(text, "a number of jobs such as 4, 200%, +2, -1 or 0");
  }
  if (!percent && !relative) return static_cast<std::size_t>(*number);
  double slots = percent ? processors * *number / 100 : *number;
  if (relative) slots = text.starts_with('+') ? processors + slots : processors - slots;
  return static_cast<std::size_t>(std::max(1.0, std::ceil(slots)));
}

std::string parse_escapes(std::string_view text) {
  std::string expanded;
  if (!absl::CUnescape({text.data(), text.size()}, &expanded)) {
    refuse_value(text, R"(text with escapes such as \t, \n, \0 or \\)");
  }
  return expanded;
}

std::string format_duration(std::chrono::duration<double> duration) {
  const double seconds = std::max(0.0, duration.count());
  if (seconds < 10) return absl::StrFormat("%.2gs", std::round(seconds * 1000) / 1000);
  const auto whole = std::llround(seconds);
  if (whole < 60) return absl::StrFormat("%ds", whole);
  if (whole < 3600) return absl::StrFormat("%dm%02ds", whole / 60, whole % 60);
  return absl::StrFormat("%dh%02dm", whole / 3600, whole / 60 % 60);
}

}  // namespace weft::cli
