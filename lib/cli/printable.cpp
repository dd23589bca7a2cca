#include "cli/printable.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

namespace weft::cli {

std::string printable(std::string_view text, std::size_t limit) {
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool continues_character = (byte & 0xC0U) == 0x80;
    if (shown.size() >= limit && (!continues_character || shown.size() >= limit + 3)) {
      return shown + "...";
    }
    // Terminals also obey U+0080 to U+009F.
    if (byte == 0xC2 && at + 1 < text.size() &&
        (static_cast<unsigned char>(text[at + 1]) & 0xE0U) == 0x80) {
      absl::StrAppendFormat(&shown, "\\u%04x", static_cast<unsigned char>(text[++at]));
    } else if (byte == '\n') {
      shown += "\\n";
    } else if ((byte < ' ' && byte != '\t') || byte == 0x7F) {
      absl::StrAppendFormat(&shown, "\\x%02x", byte);
    } else {
      shown += text[at];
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
