#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cli/flags.hpp"

namespace weft::cli {

struct FlagsAndCommand {
  /// With their values, in the order of `all_flags`.
  std::multimap<const Flag*, std::string> flags;
  std::vector<std::string> command;
};

/// Parts the flags that `arguments` starts with from the rest. Not for two threads at once.
///
/// Throws: Refusal for an unknown flag, or a value that is missing or unwanted.
[[nodiscard]] FlagsAndCommand read_flags(std::span<const std::string> arguments);

}  // namespace weft::cli
