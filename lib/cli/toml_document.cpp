#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>
#include <utility>

#include "cli/document.hpp"
#include "cli/limits.hpp"

namespace weft::cli {
namespace {

std::string float_text(double number) {
  std::array<char, 32> digits{};
  const char* const end =
      std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general).ptr;
  std::string text(digits.cbegin(), end);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

Node convert(const toml::node& source) {
  Node node{.line = source.source().begin.line};
  if (const toml::table* const table = source.as_table()) {
    // toml++ sorts keys by name.
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : *table) entries.emplace_back(&key, &value);
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [key, value] : entries) {
      node.children.push_back(convert(*value));
      node.children.back().key = key->str();
    }
  } else if (const toml::array* const array = source.as_array()) {
    node.type = Node::Type::kArray;
    for (const toml::node& element : *array) node.children.push_back(convert(element));
  } else if (const auto* const string = source.as_string()) {
    node.type = Node::Type::kString;
    node.text = string->get();
  } else if (const auto* const integer = source.as_integer()) {
    node.type = Node::Type::kNumber;
    node.text = std::to_string(integer->get());
  } else if (const auto* const real = source.as_floating_point()) {
    node.type = Node::Type::kNumber;
    node.text = float_text(real->get());
  } else {
    node.type = source.is_boolean() ? Node::Type::kBoolean : Node::Type::kString;
    std::ostringstream text;
    source.visit([&](const auto& value) { text << value; });
    node.text = text.str();
  }
  return node;
}

}  // namespace

Node read_toml(LineSource& lines, std::optional<std::string_view> line) {
  // toml++ recurses once for each part of a dotted key, with no limit of its own.
  constexpr std::ptrdiff_t kMostKeyParts = 1000;
  std::string text(line ? lines.line() - 1 : 0, '\n');
  for (; line; line = lines.next()) {
    text.append(*line) += '\n';
    if (text.size() > kLargestToml) {
      throw lines.refusal("the file is over the limit of " + std::to_string(kLargestToml / kMiB) +
                          " MiB for TOML: write JSON Lines");
    }
    if (std::ranges::count(line->substr(0, line->find_first_of("=\"'")), '.') > kMostKeyParts) {
      throw lines.refusal("the key has too many parts");
    }
  }
  try {
    return convert(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw BadLine(error.source().begin.line, std::string(error.description()));
  }
}

}  // namespace weft::cli
