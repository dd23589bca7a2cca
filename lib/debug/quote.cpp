#include "debug/quote.hpp"

#include <absl/strings/str_format.h>

#include <cwchar>
#include <locale>

namespace weft::detail {
namespace {

struct CodePoint {
  char32_t value;
  std::size_t bytes;  // Zero if the text does not begin with one.
};

CodePoint first_code_point(std::string_view text) noexcept {
  static const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* const begin = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* rest = begin;
  char32_t value = 0;
  char32_t* filled = nullptr;
  std::mbstate_t state{};
  utf8.in(state, begin, begin + text.size(), rest, &value, &value + 1, filled);
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;  // libstdc++ 12 lets them through.
  return {value, surrogate ? 0 : static_cast<std::size_t>(rest - begin)};
}

}  // namespace

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto [value, bytes] = first_code_point(text);
    if (bytes == 0) {
      quoted += "\\ufffd";
    } else if (value < 0x20 || (value >= 0x7F && value < 0xA0)) {
      absl::StrAppendFormat(&quoted, "\\u%04x", static_cast<unsigned>(value));
    } else {
      if (value == '"' || value == '\\') quoted += '\\';
      quoted += text.substr(0, bytes);
    }
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  return quoted += '"';
}

}  // namespace weft::detail
