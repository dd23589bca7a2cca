#include "cli/printable.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <re2/re2.h>

namespace weft::cli {

std::string printable(std::string_view text, std::size_t limit) {
  static const RE2 character("(?s)(.)");  // In UTF-8.
  std::string shown;
  for (re2::StringPiece rest(text.data(), text.size()); !rest.empty();) {
    if (shown.size() >= limit) return shown + "...";
    const auto byte = static_cast<unsigned char>(rest[0]);
    std::string letter;
    if (byte >= 0x80 && RE2::Consume(&rest, character, &letter)) {
      // Terminals also obey U+0080 to U+009F.
      const auto last = static_cast<unsigned char>(letter.back());
      shown += byte == 0xC2 && last < 0xA0 ? absl::StrFormat("\\u%04x", last) : letter;
      continue;
    }
    if (byte == '\n') {
      shown += "\\n";
    } else if ((byte < ' ' && byte != '\t') || byte >= 0x7F) {
      absl::StrAppendFormat(&shown, "\\x%02x", byte);
    } else {
      shown += rest[0];
    }
    rest.remove_prefix(1);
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
