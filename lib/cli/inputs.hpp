#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "cli/table.hpp"

namespace weft::cli {

/// Every combination of the sources' rows, the last source changing fastest.
class Inputs {
 public:
  /// With `link_all` the sources advance together, and the shorter ones start over.
  Inputs(std::vector<SourceSpec> sources, const TableFormat& format, bool link_all);

  /// The names in the sources' headers.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The number of values in a combination, if it is the same for all.
  [[nodiscard]] std::optional<std::size_t> width() const { return width_; }

  /// Makes a combination of fewer than `count` values an error.
  void require_columns(std::size_t count) { required_ = count; }

  /// Reads through every source that is not a pipe, so that a bad row is found before any job
  /// runs. Returns the number of combinations, if that tells it.
  std::optional<std::uint64_t> check();

  [[nodiscard]] std::optional<Row> next(const std::stop_token& stop = {});

 private:
  struct Cursor {
    std::unique_ptr<Table> table;
    Row row;
    bool wrapped = false;
  };
  /// Sources that advance together.
  using Group = std::vector<Cursor>;

  [[nodiscard]] bool advance(Group& group, const std::stop_token& stop) const;
  [[nodiscard]] bool advance_all(const std::stop_token& stop);
  void check_width(std::size_t width, const Table& table) const;

  std::vector<Group> groups_;
  std::vector<std::string> names_;
  std::optional<std::size_t> width_;
  std::size_t required_ = 0;
  bool link_all_;
  bool started_ = false;
  bool ended_ = false;
};

}  // namespace weft::cli
