#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cli/line_source.hpp"

// TOML and JSON as one kind of tree, so that job files are read by one set of rules.
namespace weft::cli {

/// A fault at a line of the job file being read.
class BadLine : public std::runtime_error {
 public:
  BadLine(std::size_t at, const std::string& cause) : std::runtime_error(cause), line(at) {}
  std::size_t line;
};

struct Node {
  enum class Type : std::uint8_t { kString, kNumber, kBoolean, kArray, kTable };

  Type type = Type::kTable;
  std::size_t line = 0;
  /// Its key, if it is in a table.
  std::string key;
  /// A scalar's value.
  std::string text;
  /// In the order written.
  std::vector<Node> children;
};

/// Reads `line`, which is the first of `lines` that is not blank, and all that follow.
///
/// Throws: Refusal or BadLine.
[[nodiscard]] Node read_toml(LineSource& lines, std::optional<std::string_view> line);

/// Replaces `root` with the object on one line of JSON, leaving out keys whose value is null.
///
/// Throws: BadLine.
void read_json(std::string_view text, std::size_t line, Node& root);

}  // namespace weft::cli
