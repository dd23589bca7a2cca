#include "cli/printable.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <re2/re2.h>

namespace weft::cli {

std::string as_utf8(std::string_view text) {
  // Table 3-7 of the Unicode standard. RE2's own reading of UTF-8 is more lenient.
  static const RE2 well_formed(
      R"((?:[\x00-\x7F]|[\xC2-\xDF][\x80-\xBF])"
      R"(|(?:\xE0[\xA0-\xBF]|[\xE1-\xEC\xEE\xEF][\x80-\xBF]|\xED[\x80-\x9F])[\x80-\xBF])"
      R"(|(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF]{2})*)",
      RE2::Latin1);
  std::string spelled;
  for (re2::StringPiece rest(text.data(), text.size());; rest.remove_prefix(1)) {
    const char* const start = rest.data();
    RE2::Consume(&rest, well_formed);
    spelled.append(start, rest.data());
    if (rest.empty()) return spelled;
    absl::StrAppendFormat(&spelled, "\\x%02x", static_cast<unsigned char>(rest[0]));
  }
}

std::string printable(std::string_view text, std::size_t limit) {
  constexpr std::size_t kLongestCharacter = 4;
  const std::string sound = as_utf8(text.substr(0, limit + kLongestCharacter));
  std::string shown;
  for (std::size_t at = 0; at < sound.size(); ++at) {
    const auto byte = static_cast<unsigned char>(sound[at]);
    const bool continues_character = (byte & 0xC0) == 0x80;
    if (shown.size() >= limit && !continues_character) return shown + "...";
    if (byte == '\n') {
      shown += "\\n";
    } else if ((byte < ' ' && byte != '\t') || byte == 0x7F) {
      absl::StrAppendFormat(&shown, "\\x%02x", byte);
    } else if (byte == 0xC2 && static_cast<unsigned char>(sound[at + 1]) < 0xA0) {
      // Terminals also obey U+0080 to U+009F.
      absl::StrAppendFormat(&shown, "\\u%04x", static_cast<unsigned char>(sound[++at]));
    } else {
      shown += sound[at];
    }
  }
  return shown;
}

const std::string& label_of(const batch::Record& record) {
  return record.name.empty() ? record.command : record.name;
}

std::string cause_of(const batch::Record& record) {
  std::string cause = record.ending.describe();
  if (!record.host.empty()) absl::StrAppend(&cause, " on ", record.host);
  if (record.attempts > 1) absl::StrAppend(&cause, ", after ", record.attempts, " attempts");
  return cause;
}

std::string job_count(std::size_t count) {
  return absl::StrCat(count, count == 1 ? " job" : " jobs");
}

}  // namespace weft::cli
