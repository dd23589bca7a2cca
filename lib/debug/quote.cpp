#include "debug/quote.hpp"

#include <absl/strings/str_format.h>

#include <array>
#include <bit>

namespace weft::detail {
namespace {

struct CodePoint {
  char32_t value;
  std::size_t bytes;  // Zero if the text does not begin with one.
};

CodePoint first_code_point(std::string_view text) noexcept {
  constexpr std::array<char32_t, 5> kSmallestOfLength{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return {lead, 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};
  char32_t value = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    value = value << 6 | (byte & 0x3F);
  }
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < kSmallestOfLength[bytes] || value > 0x10FFFF || surrogate) return {};
  return {value, bytes};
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
