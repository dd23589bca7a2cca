#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "cli/record_reader.hpp"
#include "cli/refusal.hpp"

namespace weft::cli {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// One `:::` list, or one file.
struct SourceSpec {
  /// "-" is standard input. Without a path, the source is `values`.
  std::optional<std::string> path;
  std::vector<std::string> values;
  /// Given with `:::+` or `::::+`: it advances together with the source before it.
  bool linked = false;
};

/// The items of a source, without delimiters.
class LineSource {
 public:
  /// With a `delimiter`, every other byte is data. Without one, the input is text: a byte-order
  /// mark is dropped, and so is the CR of each CRLF if the first line ends in one.
  LineSource(SourceSpec spec, const std::optional<std::string>& delimiter, bool repeatable);

  /// Valid until the next call.
  [[nodiscard]] std::optional<std::string_view> next(const std::stop_token& stop = {});
  void rewind();

  /// Whether it can be read through without waiting, and then again.
  [[nodiscard]] bool is_stored() const { return !reader_ || reader_->is_regular_file(); }
  [[nodiscard]] std::string name() const { return reader_ ? reader_->name() : ":::"; }
  [[nodiscard]] std::size_t line() const { return reader_ ? reader_->line() : next_value_; }
  /// An error at the current line.
  [[nodiscard]] Refusal refusal(std::string_view cause) const { return {name(), line(), cause}; }

 private:
  std::vector<std::string> values_;
  std::size_t next_value_ = 0;
  std::string delimiter_;
  bool is_text_;
  bool crlf_ = false;
  std::optional<RecordReader> reader_;
};

}  // namespace weft::cli
