#include <absl/container/inlined_vector.h>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>
#include <limits>

#include "cli/document.hpp"
#include "cli/limits.hpp"

namespace weft::cli {
namespace {

// Builds a Node from the parser's events. It writes over the tree of the line before, which mostly
// has the same shape, and so seldom allocates.
class NodeBuilder {
 public:
  using Piece = boost::json::string_view;
  using Fault = boost::system::error_code;

  // NOLINTBEGIN(readability-identifier-naming): the parser asks for these.
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;
  // NOLINTEND(readability-identifier-naming)

  explicit NodeBuilder(Node& root) : root_(root) {}

  static bool on_document_begin(Fault& /*fault*/) { return true; }
  static bool on_document_end(Fault& /*fault*/) { return true; }
  static bool on_comment_part(Piece /*text*/, Fault& /*fault*/) { return true; }
  static bool on_comment(Piece /*text*/, Fault& /*fault*/) { return true; }

  bool on_object_begin(Fault& /*fault*/) {
    if (!open_.empty()) return open(Node::Type::kTable);
    open_.push_back({&root_});
    return true;
  }
  bool on_array_begin(Fault& /*fault*/) { return open(Node::Type::kArray); }
  bool on_object_end(std::size_t /*size*/, Fault& /*fault*/) { return close(); }
  bool on_array_end(std::size_t /*size*/, Fault& /*fault*/) { return close(); }

  bool on_key_part(Piece text, std::size_t /*size*/, Fault& /*fault*/) { return hold(text); }
  bool on_string_part(Piece text, std::size_t /*size*/, Fault& /*fault*/) { return hold(text); }
  bool on_number_part(Piece text, Fault& /*fault*/) { return hold(text); }

  bool on_key(Piece text, std::size_t /*size*/, Fault& /*fault*/) {
    complete(next().key, text);
    return true;
  }
  bool on_string(Piece text, std::size_t /*size*/, Fault& /*fault*/) {
    return add(Node::Type::kString, text);
  }
  bool on_int64(std::int64_t /*value*/, Piece text, Fault& /*fault*/) {
    return add(Node::Type::kNumber, text);
  }
  bool on_uint64(std::uint64_t /*value*/, Piece text, Fault& /*fault*/) {
    return add(Node::Type::kNumber, text);
  }
  bool on_double(double /*value*/, Piece text, Fault& /*fault*/) {
    return add(Node::Type::kNumber, text);
  }
  bool on_bool(bool value, Fault& /*fault*/) {
    return add(Node::Type::kBoolean, value ? "true" : "false");
  }
  bool on_null(Fault& /*fault*/) {
    if (parent().node->type == Node::Type::kArray) throw BadLine(root_.line, "a list holds null");
    return true;
  }

 private:
  struct Open {
    Node* node;
    std::size_t filled = 0;
  };

  Open& parent() {
    if (open_.empty()) throw BadLine(root_.line, "each line must be one JSON object, in braces");
    return open_.back();
  }

  Node& next() {
    const auto [node, filled] = parent();
    return filled < node->children.size() ? node->children[filled] : node->children.emplace_back();
  }

  bool hold(Piece text) {
    held_.append(text.data(), text.size());
    return true;
  }

  void complete(std::string& whole, Piece last) {
    if (!held_.empty()) {
      hold(last);
      last = held_;
    }
    if (Piece(whole) != last) whole.assign(last.data(), last.size());
    held_.clear();
  }

  Node& take(Node::Type type, Piece text) {
    Node& node = next();
    if (parent().node->type == Node::Type::kArray) node.key.clear();
    ++parent().filled;
    node.type = type;
    node.line = root_.line;
    complete(node.text, text);
    return node;
  }

  bool add(Node::Type type, Piece text) {
    take(type, text).children.clear();
    return true;
  }

  bool open(Node::Type type) {
    if (open_.size() >= kDeepestNesting) throw BadLine(root_.line, "the JSON nests too deep");
    open_.push_back({&take(type, {})});
    return true;
  }

  bool close() {
    open_.back().node->children.resize(open_.back().filled);
    open_.pop_back();
    return true;
  }

  Node& root_;
  absl::InlinedVector<Open, 4> open_;
  std::string held_;  // The start of a text that comes in pieces.
};

// The parser calls all of these a syntax error.
std::string cause_at(std::string_view text, std::size_t at, std::string otherwise) {
  if (at >= text.size()) return otherwise;
  const auto byte = static_cast<unsigned char>(text[at]);
  if (text.substr(0, at).ends_with('\\') || text.substr(0, at).ends_with("\\u"))
    return "a backslash must be doubled";
  if (byte < ' ') return "a tab or other control character must be escaped";
  if (byte >= 0x80) return "this is not UTF-8, or stands outside plain double quotes";
  return otherwise;
}

}  // namespace

void read_json(std::string_view text, std::size_t line, Node& root) {
  root.line = line;
  boost::json::parse_options options;
  options.max_depth = kDeepestNesting + 1;
  boost::json::basic_parser<NodeBuilder> parser(options, root);
  boost::system::error_code fault;
  const std::size_t read = parser.write_some(false, text.data(), text.size(), fault);
  if (!fault && read == text.size()) return;

  constexpr std::size_t kShown = 20;
  std::string cause = fault ? cause_at(text, read, fault.message()) : "more follows the object";
  if (read < text.size()) cause += ", at '" + std::string(text.substr(read, kShown)) + "'";
  throw BadLine(line, "bad JSON at column " + std::to_string(read + 1) + ": " + cause +
                          ". Each line must be one whole object");
}

}  // namespace weft::cli
