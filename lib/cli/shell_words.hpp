#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "cli/placeholder.hpp"

// What the words of one simple command mean to the shell: which of them it reads a second time.
namespace weft::cli {

struct Word {
  /// As written.
  TextView source;
  /// Without its quotes, and with a plain letter in place of each expansion.
  Text value;
};

/// Text in which a value would be run, whatever its quoting.
struct Hazard {
  TextView source;
  std::string_view reason;
};

inline constexpr std::string_view kInArithmetic =
    "is in shell arithmetic, which can run a value as code. Write $(expr {} + 1) or [ {} -gt 1 ]";

/// `words` from the command's name on: without leading keywords and assignments.
[[nodiscard]] std::span<const Word> skip_prefixes(std::span<const Word> words);

/// `in_test` says that the words stand between `[[` and `]]`.
[[nodiscard]] std::vector<Hazard> find_hazards(std::span<const Word> words, bool in_test);

/// The scripts of each `sh -c SCRIPT` among `words`.
[[nodiscard]] std::vector<TextView> find_scripts(std::span<const Word> words);

/// Whether a shell would do anything but look `name` up as a program.
[[nodiscard]] bool is_special_to_shell(const Word& name);

/// What `scan_shell` would find in a command.
struct PlainCommand {
  std::string_view program;
  bool needs_shell;
};

/// A shortcut for a command that starts with its program, and has only unquoted words and operators
/// such as `>` and `|`. For any other it gives nothing.
[[nodiscard]] std::optional<PlainCommand> read_plain_command(std::string_view command);

}  // namespace weft::cli
