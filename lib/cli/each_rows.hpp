#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/csv_parser.hpp"
#include "cli/document.hpp"

namespace weft::cli {

/// The values that a job's `each` lists, packed, since there may be millions.
class EachRows {
 public:
  /// `each` is a table with one of `csv`, `lines`, `glob` and `matrix`. Its paths are relative to
  /// `directory`.
  ///
  /// Throws: BadLine; Refusal for a fault in a file that it names.
  EachRows(const Node& each, const std::filesystem::path& directory);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  void for_each(const std::function<void(const Row& cells, const std::string& id)>& visit) const;

  /// The end of a message about row `index`: where it was written, if in a file of its own.
  [[nodiscard]] std::string mention(std::size_t index) const;

 private:
  void add(const Row& row);
  void read_table(const Node& entry, const std::filesystem::path& directory);
  void read_glob(const Node& entry, const std::filesystem::path& directory);
  void read_matrix(const Node& entry);

  std::size_t line_;
  std::vector<std::string> names_;
  /// Every cell, with a NUL after each.
  std::string cells_;
  std::size_t size_ = 0;
  std::string file_;
  std::vector<std::size_t> file_lines_;
};

}  // namespace weft::cli
