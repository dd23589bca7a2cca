#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/placeholder.hpp"
#include "cli/quote.hpp"

namespace weft::cli {

/// Where one placeholder stands in a shell command.
struct Site {
  /// Outermost first. There are several inside `sh -c` or backticks.
  std::vector<Layer> layers;
  /// The shell word around it, as positions in the text; empty unless that word is a simple one.
  std::size_t word_begin = 0;
  std::size_t word_end = 0;
};

struct Scan {
  /// One for each of the pattern's placeholders.
  std::vector<Site> sites;
  /// False if a shell would do nothing but remove quotes and start one program.
  bool needs_shell = true;
  /// The name of the first command, if it is written out.
  std::string program;
};

/// Reads `pattern` as a shell would, to learn how each value must be quoted.
///
/// Throws: Refusal for a placeholder where no quoting keeps a value from being run.
[[nodiscard]] Scan scan_shell(const Pattern& pattern, Dialect dialect);

}  // namespace weft::cli
