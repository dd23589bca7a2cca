#include "cli/quote.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>

namespace weft::cli {
namespace {

bool is_plain_word(std::string_view value) {
  return !value.empty() && std::ranges::all_of(value, [](unsigned char c) { return is_plain(c); });
}

std::string inside_single_quotes(std::string_view value, Dialect dialect) {
  std::string text;
  text.reserve(value.size());
  for (const char c : value) {
    if (c == '\'') {
      text += R"('"'"')";
      continue;
    }
    if ((dialect == Dialect::kFish && c == '\\') ||
        (dialect == Dialect::kCsh && (c == '!' || c == '\n'))) {
      text += '\\';
    }
    text += c;
  }
  return text;
}

std::string single_quoted(std::string_view value, Dialect dialect) {
  return '\'' + inside_single_quotes(value, dialect) + '\'';
}

// `${0+text}` expands to `text`. Opening the value with it, and wrapping each newline in it, keeps
// every line of the value from being taken for the document's end marker.
std::string inside_here_document(const std::string& value) {
  return "${0+}" + absl::StrReplaceAll(
                       value, {{"\\", "\\\\"}, {"$", "\\$"}, {"`", "\\`"}, {"\n", "${0+\n}"}});
}

}  // namespace

std::string quote(std::string_view value, Dialect dialect) {
  return is_plain_word(value) ? std::string(value) : single_quoted(value, dialect);
}

std::string escape(std::string_view value, Layer layer, Dialect dialect) {
  const bool harmless = !layer.touches_syntax && is_plain_word(value);
  switch (layer.context) {
    case Context::kBare:
      return harmless ? std::string(value) : single_quoted(value, dialect);
    case Context::kSingleQuotes:
      return inside_single_quotes(value, dialect);
    case Context::kDoubleQuotes:
      return harmless ? std::string(value) : '"' + single_quoted(value, dialect) + '"';
    case Context::kDollarQuotes:
      return '\'' + single_quoted(value, dialect) + "$'";
    case Context::kBackticks:
      return absl::StrReplaceAll(std::string(value), {{"\\", "\\\\"}, {"`", "\\`"}});
    case Context::kQuotedBackticks:
      return absl::StrReplaceAll(std::string(value),
                                 {{"\\", "\\\\"}, {"`", "\\`"}, {"\"", "\\\""}});
    case Context::kHereDocument:
      return inside_here_document(std::string(value));
    case Context::kComment:
      break;
  }
  return {};
}

std::vector<std::string> split_words(std::string_view command, std::vector<std::string> words) {
  words.clear();
  words.reserve(static_cast<std::size_t>(std::ranges::count(command, ' ')) + 1);
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const auto is_syntax = [&](char c) { return is_blank(c) || c == '\'' || c == '"' || c == '\\'; };
  const auto* const end = command.end();
  for (const auto* at = command.begin(); (at = std::find_if_not(at, end, is_blank)) != end;) {
    std::string& word = words.emplace_back();
    while (at != end && !is_blank(*at)) {
      if (*at == '\'' || *at == '"') {
        const auto* const close = std::find(at + 1, end, *at);
        word.append(at + 1, close);
        at = close == end ? end : close + 1;
      } else {
        if (*at == '\\' && at + 1 != end) ++at;
        const auto* const run_end = std::find_if(at + 1, end, is_syntax);
        word.append(at, run_end);
        at = run_end;
      }
    }
  }
  return words;
}

}  // namespace weft::cli
