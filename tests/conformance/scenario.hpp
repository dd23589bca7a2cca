#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft::conformance {

/// A body, an op or an operand. README.md describes the language.
struct Node {
  [[nodiscard]] const Node& operator[](std::size_t i) const { return items.at(i); }
  [[nodiscard]] bool is_word() const { return !word.empty(); }

  std::string word;
  std::optional<int> number;  // Also a boolean.
  std::vector<Node> items;
};

struct Scenario {
  std::string name;
  Node main;
};

/// Reads a file with one scenario on each line.
[[nodiscard]] std::vector<Scenario> load(const std::filesystem::path& file);

}  // namespace weft::conformance
