#pragma once

#include <csv.h>

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

using Row = std::vector<std::string>;

/// libcsv, fed a line at a time.
class CsvParser {
 public:
  explicit CsvParser(char separator);
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser();

  /// Adds the rows that `line` completes to `rows`. Returns false at a misplaced quote.
  [[nodiscard]] bool feed(std::string_view line, std::deque<Row>& rows);

  /// The size so far of a row whose quoted cell is still open, or 0.
  [[nodiscard]] std::size_t open_bytes() const { return open_bytes_; }

 private:
  csv_parser parser_{};
  Row row_;
  std::deque<Row>* rows_ = nullptr;
  std::size_t open_bytes_ = 0;
};

/// Whichever of comma, semicolon and tab is most frequent outside quotes; a comma wins ties.
[[nodiscard]] char likeliest_separator(std::string_view line);

}  // namespace weft::cli
