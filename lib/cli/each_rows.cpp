#include "cli/each_rows.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <glob.h>

#include <span>

#include "cli/inputs.hpp"
#include "cli/job_spec.hpp"
#include "cli/path_names.hpp"
#include "cli/placeholder.hpp"

namespace weft::cli {

EachRows::EachRows(const Node& each, const std::filesystem::path& directory) : line_(each.line) {
  const std::string kind = each.children.size() == 1 ? each.children.front().key : "";
  if (kind == "csv" || kind == "lines") {
    read_table(each.children.front(), directory);
  } else if (kind == "glob") {
    read_glob(each.children.front(), directory);
  } else if (kind == "matrix") {
    read_matrix(each.children.front());
  } else {
    throw BadLine(line_,
                  "each must be a job's name, or a table with one of csv, lines, glob, matrix");
  }
}

void EachRows::add(const Row& row) {
  check_job_count(++size_, line_);
  for (const std::string& cell : row) cells_.append(cell) += '\0';
}

void EachRows::read_table(const Node& entry, const std::filesystem::path& directory) {
  file_ = directory / scalar_of(entry, entry.key);
  const bool csv = entry.key == "csv";
  std::optional<Table> table;
  at_line(line_, [&] {
    table.emplace(SourceSpec{.path = file_ == "-" ? "./-" : file_},
                  TableFormat{.csv = csv, .header = csv, .skip_blank = true});
  });
  names_ = csv ? table->header() : Row{"line"};
  const std::optional<std::size_t> id = find_column(names_, "id");
  while (const std::optional<Row> row = table->next()) {
    if (id && (*row)[*id].empty()) throw table->source().refusal("the id is empty");
    add(*row);
    file_lines_.push_back(table->source().line());
  }
}

void EachRows::read_glob(const Node& entry, const std::filesystem::path& directory) {
  const std::string& pattern = scalar_of(entry, entry.key);
  const std::string prefix = pattern.starts_with('/') ? "" : (directory / "").string();
  const std::string literal_prefix = absl::StrReplaceAll(
      prefix, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}, {"{", "\\{"}});
  if (pattern.find("**") != std::string::npos) {
    throw BadLine(line_, "glob does not support **: list the depths, as in {*,*/*}.txt");
  }
  glob_t found{};
  const absl::Cleanup release = [&] { globfree(&found); };
  if (glob((literal_prefix + pattern).c_str(), GLOB_BRACE, nullptr, &found) != 0) {
    throw BadLine(line_, "no file matches " + pattern + ". A glob is read before any job runs");
  }
  names_ = {"path"};
  for (const char* const path : std::span(found.gl_pathv, found.gl_pathc)) {
    add({std::string(path).substr(prefix.size())});
  }
}

void EachRows::read_matrix(const Node& entry) {
  std::vector<SourceSpec> axes;
  std::size_t combinations = 1;
  for (const Node& axis : entries_of(entry)) {
    if (axis.type != Node::Type::kArray || axis.children.empty()) {
      throw BadLine(axis.line, axis.key + " must be a list of at least one value");
    }
    combinations *= axis.children.size();
    check_job_count(combinations, line_);
    names_.push_back(axis.key);
    std::vector<std::string>& values = axes.emplace_back().values;
    for (const Node& value : axis.children) values.push_back(scalar_of(value, axis.key));
  }
  if (axes.empty()) throw BadLine(line_, "matrix is empty");
  Inputs inputs(std::move(axes), {}, false);
  while (const std::optional<Row> row = inputs.next()) add(*row);
}

void EachRows::for_each(const std::function<void(const Row&, const std::string&)>& visit) const {
  const std::optional<std::size_t> id = find_column(names_, "id");
  Row cells(names_.size());
  for (std::size_t at = 0; at < cells_.size();) {
    for (std::string& cell : cells) {
      cell = &cells_[at];
      at += cell.size() + 1;
    }
    visit(cells, id ? cells[*id] : id_from_values(cells));
  }
}

std::string EachRows::mention(std::size_t index) const {
  return file_.empty() ? ""
                       : absl::StrCat(" (for the row at ", file_, ":", file_lines_[index], ")");
}

}  // namespace weft::cli
