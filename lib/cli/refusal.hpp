#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft::cli {

/// A flag, template, table or job file that weft will not run. The text is for the user.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  Refusal(std::string_view file, std::size_t line, std::string_view cause)
      : std::runtime_error(std::string(file) + ':' + std::to_string(line) + ": " +
                           std::string(cause)) {}
};

}  // namespace weft::cli
