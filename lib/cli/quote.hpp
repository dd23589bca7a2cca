#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

/// Families of shells that differ in what is special between single quotes.
enum class Dialect : std::uint8_t { kPosix, kFish, kCsh };

/// The shell construct that surrounds a value.
enum class Context : std::uint8_t {
  kBare,
  kSingleQuotes,
  kDoubleQuotes,
  kDollarQuotes,
  kBackticks,
  kQuotedBackticks,
  kHereDocument,
  kComment,
};

struct Layer {
  Context context = Context::kBare;
  /// Even letters and digits would join the syntax beside them, as in `$name{}` or `{}>file`.
  bool touches_syntax = false;
};

/// Whether `c` means nothing to any shell.
[[nodiscard]] constexpr bool is_plain(char32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' ||
         c == '_' || c == '.' || c == '+' || c == '/';
}

/// `value` as one shell word.
[[nodiscard]] std::string quote(std::string_view value, Dialect dialect = Dialect::kPosix);

/// The text that a shell reads back as `value` when it stands inside `layer`.
[[nodiscard]] std::string escape(std::string_view value, Layer layer, Dialect dialect);

/// The arguments of a POSIX command that has no syntax but blanks, quotes and backslashes. `words`
/// only lends its storage.
[[nodiscard]] std::vector<std::string> split_words(std::string_view command,
                                                   std::vector<std::string> words = {});

}  // namespace weft::cli
