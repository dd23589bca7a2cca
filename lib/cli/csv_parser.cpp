#include "cli/csv_parser.hpp"

#include <algorithm>
#include <utility>

namespace weft::cli {

CsvParser::CsvParser(char separator) {
  csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  // libcsv grows its buffer by this much at a time.
  csv_set_blk_size(&parser_, std::size_t{64} * 1024);
}

CsvParser::~CsvParser() { csv_free(&parser_); }

bool CsvParser::feed(std::string_view line, std::deque<Row>& rows) {
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    static_cast<CsvParser*>(self)->row_.emplace_back(
        std::string_view(static_cast<const char*>(text), size));
  };
  const auto on_row = [](int /*terminator*/, void* opaque) {
    auto* const self = static_cast<CsvParser*>(opaque);
    self->rows_->push_back(std::exchange(self->row_, {}));
  };
  const auto parse = [&](std::string_view text) {
    return csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) == text.size();
  };

  rows_ = &rows;
  if (!parse(line)) return false;
  const std::size_t before = rows.size();
  if (!parse("\n")) return false;
  open_bytes_ = rows.size() > before ? 0 : open_bytes_ + line.size() + 1;
  return true;
}

char likeliest_separator(std::string_view line) {
  std::string unquoted;
  bool quoted = false;
  for (const char c : line.substr(0, line.find('\r'))) {
    if (c == '"') quoted = !quoted;
    if (!quoted) unquoted += c;
  }
  return std::ranges::max({',', ';', '\t'}, {},
                          [&](char separator) { return std::ranges::count(unquoted, separator); });
}

}  // namespace weft::cli
