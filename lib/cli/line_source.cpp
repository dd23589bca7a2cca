#include "cli/line_source.hpp"

#include <utility>

#include "cli/limits.hpp"

namespace weft::cli {

LineSource::LineSource(SourceSpec spec, const std::optional<std::string>& delimiter,
                       bool repeatable)
    : values_(std::move(spec.values)), delimiter_(delimiter.value_or("\n")), is_text_(!delimiter) {
  if (spec.path) reader_.emplace(*spec.path, delimiter_, kLongestLine, repeatable);
}

std::optional<std::string_view> LineSource::next(const std::stop_token& stop) {
  if (!reader_) {
    if (next_value_ == values_.size()) return std::nullopt;
    return values_[next_value_++];
  }
  std::optional<std::string_view> item = reader_->next(stop);
  if (!item) return item;
  if (is_text_ && line() == 1) {
    if (item->starts_with(kByteOrderMark)) item->remove_prefix(kByteOrderMark.size());
    crlf_ = item->ends_with("\r\n");
  }
  if (item->ends_with(delimiter_)) item->remove_suffix(delimiter_.size());
  if (crlf_ && item->ends_with('\r')) item->remove_suffix(1);
  if (item->find('\0') != std::string_view::npos) {
    const bool utf16 =
        line() == 1 && (item->starts_with("\xFF\xFE") || item->starts_with("\xFE\xFF"));
    if (utf16) throw refusal("this is UTF-16 text: save it as UTF-8");
    throw refusal(
        "a NUL byte cannot be passed to a command. Save UTF-16 text as UTF-8; read the output of "
        "find -print0 with -0");
  }
  return item;
}

void LineSource::rewind() {
  next_value_ = 0;
  if (reader_) reader_->rewind();
}

}  // namespace weft::cli
