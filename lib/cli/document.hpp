#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// TOML and JSON as one kind of tree, so that job files are read by one set of rules.
namespace weft::cli {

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

/// Throws: Refusal, with the line.
[[nodiscard]] Node read_toml(const std::string& path);

/// Calls `on_line` with each line that is not blank. Keys whose value is null are left out.
///
/// Throws: Refusal, with the line.
void read_json_lines(const std::string& path, const std::function<void(const Node&)>& on_line);

}  // namespace weft::cli
