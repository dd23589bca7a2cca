#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/quote.hpp"

namespace weft::cli {

/// The shell that runs commands.
struct Shell {
  /// The one GNU parallel picks: `$PARALLEL_SHELL`, the nearest shell among this process's
  /// ancestors, `$SHELL`, or /bin/sh.
  [[nodiscard]] static Shell for_command_line();
  [[nodiscard]] static Shell for_job_files();

  /// Whether starting `program` directly does what this shell would do with it.
  [[nodiscard]] bool only_starts(std::string_view program) const;

  /// The arguments that have this shell run `script`. `words` only lends its storage.
  [[nodiscard]] std::vector<std::string> arguments_for(std::string_view script,
                                                       std::vector<std::string> words = {}) const;

  /// The arguments that come before the script.
  std::vector<std::string> prefix;
  Dialect dialect = Dialect::kPosix;
  /// It runs the user's start-up files, which can redefine any command.
  bool has_startup_files = false;
  /// The names given to `export -f`.
  std::vector<std::string> functions;
};

}  // namespace weft::cli
