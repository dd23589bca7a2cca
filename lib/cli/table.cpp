#include "cli/table.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "cli/limits.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

std::unique_ptr<RE2> compile_separator(const std::string& expression) {
  RE2::Options options;
  options.set_log_errors(false);
  // Input is bytes, not always valid UTF-8.
  options.set_encoding(RE2::Options::EncodingLatin1);
  auto separator = std::make_unique<RE2>(expression, options);
  if (!separator->ok()) throw Refusal("--colsep: " + separator->error());
  if (RE2::FullMatch("", *separator)) {
    throw Refusal("--colsep: '" + expression +
                  "' matches nothing at all. It is a regular expression: write '\\|' for a bar");
  }
  return separator;
}

// The separators that spreadsheets write, and so put quotes around.
bool is_spreadsheet_separator(std::string_view expression) {
  return expression == "," || expression == ";" || expression == "\t" || expression == "\\t";
}

}  // namespace

Table::Table(SourceSpec spec, TableFormat format, bool repeatable)
    : format_(std::move(format)),
      from_file_(spec.path.has_value()),
      lines_(std::move(spec), format_.delimiter, repeatable) {
  if (!format_.csv && (format_.column_separator || (format_.header && from_file_))) {
    separator_ = compile_separator(format_.column_separator.value_or("\t"));
  }
  if (format_.header) read_header();
}

Table::~Table() = default;

std::optional<Row> Table::next(const std::stop_token& stop) {
  std::optional<Row> row = next_filled(stop);
  if (row && format_.header) fit_to_header(*row);
  return row;
}

void Table::rewind() {
  lines_.rewind();
  ready_.clear();
  csv_.reset();
  if (format_.header) read_header();
}

std::optional<Row> Table::next_filled(const std::stop_token& stop) {
  const bool skips_blank = format_.skip_blank || (from_file_ && format_.has_columns());
  while (true) {
    while (!ready_.empty()) {
      Row row = std::move(ready_.front());
      ready_.pop_front();
      if (!skips_blank || !std::ranges::all_of(row, is_blank)) return row;
    }
    const std::optional<std::string_view> line = lines_.next(stop);
    if (!line) break;
    if (!format_.csv) check_line_ends(*line);
    if (format_.csv) {
      split_csv(*line);
    } else if (separator_) {
      split_columns(*line);
    } else if (!skips_blank || !is_blank(*line)) {
      return Row{std::string(*line)};
    }
  }
  if (csv_ && csv_->open_bytes() > 0) {
    throw Refusal(lines_.name(), csv_row_line_, "a quote opens here and never closes");
  }
  return std::nullopt;
}

void Table::check_line_ends(std::string_view line) const {
  if (!from_file_ || format_.delimiter || lines_.line() > 1) return;
  if (const auto at = line.find('\r'); at != std::string_view::npos && at + 1 < line.size()) {
    throw lines_.refusal(R"(lines seem to end in a carriage return alone: add -d '\r' (or '\n'))");
  }
}

void Table::read_header() {
  header_ = next_filled({}).value_or(Row{});
  if (header_.empty()) throw Refusal(lines_.name() + " is empty: it has no header");
  while (!header_.empty() && is_blank(header_.back())) header_.pop_back();
  absl::flat_hash_set<std::string> seen;
  for (std::string& name : header_) {
    absl::StripAsciiWhitespace(&name);
    if (!name.empty() && !seen.insert(name).second) {
      throw lines_.refusal("two columns are named '" + name + "'");
    }
  }
}

void Table::fit_to_header(Row& row) const {
  while (row.size() > header_.size() && row.back().empty()) row.pop_back();
  if (row.size() == header_.size()) return;
  throw lines_.refusal(
      absl::StrCat("the row has ", row.size(), row.size() == 1 ? " cell" : " cells",
                   " but the header has ", header_.size(),
                   row.size() < header_.size() ? ""
                                               : ". The header must be the first row, and a cell "
                                                 "that holds the separator needs quotes"));
}

char Table::csv_separator(std::string_view first_line) const {
  if (format_.column_separator) {
    const std::string& given = *format_.column_separator;
    const std::string separator = given == "\\|" ? "|" : parse_escapes(given);
    if (separator.size() != 1) throw Refusal("--colsep must be one character with --csv");
    return separator.front();
  }
  const char likeliest = likeliest_separator(first_line);
  // Names hold no separators by chance, but values do.
  if (likeliest == ',' || format_.header) return likeliest;
  throw lines_.refusal(
      likeliest == ';' ? "the cells seem to be separated by semicolons: add --colsep ';' (or ',')"
                       : "the cells seem to be separated by tabs: add --colsep '\\t' (or ',')");
}

void Table::split_csv(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (!csv_) {
    if (line.find_first_not_of(" \t,;\"") == std::string_view::npos) return;
    // Excel reads, and some programs write, a first line that names the separator.
    if (line.size() == 5 && line.starts_with("sep=")) {
      csv_.emplace(line.back());
      return;
    }
    csv_.emplace(csv_separator(line));
  }
  if (csv_->open_bytes() == 0) csv_row_line_ = lines_.line();
  if (!csv_->feed(line, ready_)) {
    throw Refusal(lines_.name(), csv_row_line_,
                  "a misplaced quote. Put the whole cell in quotes, and double those inside it");
  }
  if (csv_->open_bytes() > kLongestLine) {
    throw Refusal(
        lines_.name(), csv_row_line_,
        absl::StrCat("a quote opens here and does not close within ", kLongestLine / kMiB, " MiB"));
  }
}

void Table::split_columns(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);

  const re2::StringPiece text(line.data(), line.size());
  Row row;
  for (std::size_t begin = 0; begin != std::string_view::npos;) {
    re2::StringPiece match;
    const bool found =
        separator_->Match(text, begin, text.size(), RE2::UNANCHORED, &match, 1) && !match.empty();
    const std::size_t end =
        found ? static_cast<std::size_t>(match.data() - text.data()) : text.size();
    std::string& cell = row.emplace_back(line.substr(begin, end - begin));
    absl::StripAsciiWhitespace(&cell);
    if (from_file_ && cell.starts_with('"') && is_spreadsheet_separator(separator_->pattern())) {
      throw lines_.refusal(
          "a cell starts with a quote. Add --csv to read quoted cells, or put the separator in "
          "brackets, as in --colsep '[,]', to keep the quotes");
    }
    begin = found ? end + match.size() : std::string_view::npos;
  }
  ready_.push_back(std::move(row));
}

}  // namespace weft::cli
