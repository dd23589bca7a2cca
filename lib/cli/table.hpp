#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "cli/csv_parser.hpp"
#include "cli/line_source.hpp"

namespace re2 {
class RE2;
}

namespace weft::cli {

struct TableFormat {
  std::optional<std::string> delimiter;
  /// A regular expression; with `csv`, one character.
  std::optional<std::string> column_separator;
  bool csv = false;
  bool header = false;
  bool skip_blank = false;

  [[nodiscard]] bool has_columns() const { return csv || header || column_separator; }
};

/// The rows of one source. Without columns, each item is a row of one cell.
class Table {
 public:
  /// Reads the header, if there is one. Every member throws Refusal, with the line, for bad input.
  Table(SourceSpec spec, TableFormat format, bool repeatable = false);
  ~Table();

  [[nodiscard]] std::optional<Row> next(const std::stop_token& stop = {});
  /// Back to the first row after the header.
  void rewind();

  [[nodiscard]] const Row& header() const { return header_; }
  [[nodiscard]] const LineSource& source() const { return lines_; }

 private:
  [[nodiscard]] std::optional<Row> next_filled(const std::stop_token& stop);
  void check_line_ends(std::string_view line) const;
  void read_header();
  void fit_to_header(Row& row) const;
  void split_csv(std::string_view line);
  void split_columns(std::string_view line);
  [[nodiscard]] char csv_separator(std::string_view first_line) const;

  TableFormat format_;
  bool from_file_;
  LineSource lines_;
  std::unique_ptr<re2::RE2> separator_;
  std::optional<CsvParser> csv_;
  std::size_t csv_row_line_ = 0;
  std::deque<Row> ready_;
  Row header_;
};

}  // namespace weft::cli
