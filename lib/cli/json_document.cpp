#include <absl/container/inlined_vector.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "cli/document.hpp"
#include "cli/limits.hpp"

namespace weft::cli {
namespace {

// Builds a Node from nlohmann's SAX events, which is several times faster than going by its tree.
class NodeBuilder {
 public:
  explicit NodeBuilder(Node& root) : root_(root) {}

  bool null() {
    if (parent().type == Node::Type::kArray) throw BadLine(root_.line, "a list holds null");
    key_.clear();
    return true;
  }
  bool boolean(bool value) { return add(Node::Type::kBoolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t n) { return add(Node::Type::kNumber, std::to_string(n)); }
  bool number_unsigned(std::uint64_t n) { return add(Node::Type::kNumber, std::to_string(n)); }
  bool number_float(double /*n*/, const std::string& text) {
    return add(Node::Type::kNumber, text);
  }
  bool string(const std::string& text) { return add(Node::Type::kString, text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

  bool key(const std::string& name) {
    key_ = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (!open_.empty()) return open(Node::Type::kTable);
    open_.push_back(&root_);
    return true;
  }
  bool start_array(std::size_t /*size*/) { return open(Node::Type::kArray); }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_.pop_back();
    return true;
  }

  bool parse_error(std::size_t column, const std::string& /*token*/, const std::exception& error) {
    // The library's text starts with its own codes and position, and may end with the whole line.
    std::string_view cause = error.what();
    if (const auto at = cause.find(" - "); at != std::string_view::npos)
      cause.remove_prefix(at + 3);
    cause = cause.substr(0, cause.find("; last read"));
    throw BadLine(root_.line, "bad JSON at column " + std::to_string(column) + ": " +
                                  std::string(cause) + ". Each line must be one whole object");
  }

 private:
  Node& parent() {
    if (open_.empty()) throw BadLine(root_.line, "each line must be one JSON object, in braces");
    return *open_.back();
  }

  bool add(Node::Type type, std::string text) {
    parent().children.push_back({.type = type,
                                 .line = root_.line,
                                 .key = std::exchange(key_, {}),
                                 .text = std::move(text)});
    return true;
  }

  bool open(Node::Type type) {
    if (open_.size() >= kDeepestNesting) throw BadLine(root_.line, "the JSON nests too deep");
    add(type, {});
    open_.push_back(&parent().children.back());
    if (type == Node::Type::kArray) open_.back()->children.reserve(4);
    return true;
  }

  Node& root_;
  absl::InlinedVector<Node*, 4> open_;
  std::string key_;
};

}  // namespace

void read_json(std::string_view text, std::size_t line, Node& root) {
  root.children.clear();
  root.line = line;
  NodeBuilder builder(root);
  nlohmann::json::sax_parse(text, &builder);
}

}  // namespace weft::cli
