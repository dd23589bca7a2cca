#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "cli/settings.hpp"

namespace weft::cli {

struct Flag {
  enum class Takes : std::uint8_t { kNothing, kValue };
  enum class Scope : std::uint8_t { kAny, kCommandLine };

  /// Separated by commas.
  std::string_view names;
  Takes takes;
  /// `kCommandLine` flags make no sense with a job file.
  Scope scope;
  /// Throws: Refusal for a bad value.
  void (*apply)(Settings& settings, const std::string& value);

  /// For messages: its first long name, if it has one.
  [[nodiscard]] std::string name() const;
};

/// Flags are applied in this order, whatever their order on the command line.
[[nodiscard]] std::span<const Flag> all_flags();

[[nodiscard]] std::string_view help_text();

}  // namespace weft::cli
