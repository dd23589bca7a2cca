#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace weft::batch {

/// The variable's value, unless it is unset or empty.
[[nodiscard]] inline std::optional<std::string> environment_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace weft::batch
