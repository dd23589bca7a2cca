#pragma once

#include <span>
#include <string>

#include "cli/settings.hpp"

namespace weft::cli {

/// `arguments` leaves out the program's name.
///
/// Throws: Refusal, naming the flag at fault.
[[nodiscard]] Settings parse_command_line(std::span<const std::string> arguments);

}  // namespace weft::cli
