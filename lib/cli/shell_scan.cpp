#include "cli/shell_scan.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "cli/limits.hpp"
#include "cli/refusal.hpp"
#include "cli/shell_words.hpp"

namespace weft::cli {
namespace {

constexpr std::string_view kInParameter =
    "is inside ${...}, where quotes do not protect a value. Write v={}; and use $v there";
constexpr std::string_view kInLiteralDocument =
    "is in a here-document where it cannot be quoted. Write <<EOF without quotes, and v={}; "
    "before it to use $v inside $(...)";
constexpr std::string_view kAfterBackslash =
    "follows a backslash, which would undo its quoting. Write \\\\ for a backslash";
constexpr std::string_view kAfterDollar =
    "follows $, which would read a value as a variable's name. Write \\$ for a dollar sign";
constexpr std::string_view kAfterAmbiguousQuote =
    "follows \\' in quotes, which shells read differently. Write the apostrophe as \"'\"";
constexpr std::string_view kAfterRedirection =
    "follows >&, where the shell expands a value twice. Write > {} 2>&1";

constexpr char32_t kExpansion = 'x';
constexpr char32_t kEnd = 0;
constexpr std::size_t kTypicalWords = 8;

bool is_one_of(char32_t c, TextView set) { return set.find(c) != TextView::npos; }

bool is_name_unit(char32_t c) {
  return c == '_' || (c < 0x80 && absl::ascii_isalnum(static_cast<unsigned char>(c)));
}

// A recursive-descent reader of as much shell grammar as decides quoting. It accepts malformed
// text, which the shell itself will reject.
class Scanner {
 public:
  Scanner(TextView text, const Pattern& pattern, Dialect dialect, Scan& scan, int depth)
      : text_(text), pattern_(pattern), dialect_(dialect), scan_(scan), depth_(depth) {}

  /// Returns the words of the last command.
  std::vector<Word> commands(char32_t closer = kEnd) {
    const Descent descent(depth_);
    std::vector<Word> words;
    words.reserve(kTypicalWords);
    int open_cases = 0;
    while (!done()) {
      const char32_t c = peek();
      if (c == ' ' || c == '\t') {
        ++at_;
      } else if (take(U"\\\n")) {
        only_words_ = false;
      } else if (!is_one_of(c, U"#<>()|&;\n")) {
        words.push_back(word());
        open_cases = std::max(0, open_cases + note_keyword(words));
      } else if (c == closer && open_cases == 0) {
        ++at_;
        break;
      } else {
        punctuation(words);
      }
    }
    finish(words);
    return words;
  }

  /// Whether the text is one command with no syntax but quoting.
  [[nodiscard]] bool only_words() const { return only_words_; }
  [[nodiscard]] const std::optional<Word>& first_name() const { return first_name_; }

 private:
  class Descent {
   public:
    explicit Descent(int& depth) : depth_(depth) {
      if (++depth_ > kDeepestNesting) {
        throw Refusal("the command nests more than " + std::to_string(kDeepestNesting) + " deep");
      }
    }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --depth_; }

   private:
    int& depth_;
  };

  struct Document {
    Word marker;
    bool strips_tabs;
  };

  [[nodiscard]] bool done() const { return at_ >= text_.size(); }
  [[nodiscard]] char32_t peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : kEnd;
  }
  [[nodiscard]] TextView since(std::size_t begin) const { return text_.substr(begin, at_ - begin); }
  [[nodiscard]] TextView rest() const { return text_.substr(at_); }

  bool take(TextView expected) {
    if (!rest().starts_with(expected)) return false;
    at_ += expected.size();
    return true;
  }

  TextView take_line() {
    const std::size_t begin = std::exchange(at_, std::min(text_.find('\n', at_), text_.size()));
    return since(begin);
  }

  void forbid(TextView text, std::string_view reason) const {
    const auto* const hole = std::ranges::find_if(text, is_hole);
    if (hole == text.end()) return;
    throw Refusal(pattern_.hole(*hole).spelling + ' ' + std::string(reason));
  }

  void mark(TextView text, Layer layer) {
    for (const char32_t unit : text) {
      if (is_hole(unit)) scan_.sites[unit - kFirstHole].layers.push_back(layer);
    }
  }

  void copy_unit(Text& value, Context context) {
    const bool touches_syntax = at_ == name_end_ || is_one_of(peek(1), U"<>");
    mark(text_.substr(at_, 1), {context, touches_syntax});
    value += text_[at_++];
  }

  [[nodiscard]] Scanner nested(TextView text) const {
    return {text, pattern_, Dialect::kPosix, scan_, depth_};
  }

  // Returns how the last of `words` changes the number of open `case` statements, whose patterns
  // end in a `)` that closes nothing.
  int note_keyword(const std::vector<Word>& words) {
    const TextView last = words.back().source;
    if (last == U"[[") in_test_ = true;
    if ((last != U"case" && last != U"esac") || skip_prefixes(words).size() != 1) return 0;
    return last == U"case" ? 1 : -1;
  }

  void punctuation(std::vector<Word>& words) {
    only_words_ = false;
    if (peek() == '#') {
      mark(take_line(), {Context::kComment});
    } else if (take(U"<(") || take(U">(")) {
      commands(')');
    } else if (is_one_of(peek(), U"<>") || rest().starts_with(U"&>")) {
      redirection(words);
    } else {
      const bool array = peek() == '(' && at_ > 0 && text_[at_ - 1] == '=';
      finish(words);
      words.clear();
      if (take(U"((")) {
        enclosed('(', ')', 2, kInArithmetic);
      } else if (take(U"(")) {
        in_array_ = array;
        commands(')');
        in_array_ = false;
      } else if (text_[at_++] == '\n') {
        for (const Document& pending : std::exchange(documents_, {})) document(pending);
      }
    }
  }

  void redirection(std::vector<Word>& words) {
    // The descriptor in `2>file` is not a word of the command.
    if (!words.empty() && words.back().source.end() == rest().begin() &&
        words.back().source.find_first_not_of(U"0123456789") == TextView::npos) {
      words.pop_back();
    }
    const std::size_t begin = at_;
    take(U"&");
    while (is_one_of(peek(), U"<>")) ++at_;
    if (is_one_of(peek(), since(begin) == U"<<" ? U"-" : U"&|")) ++at_;
    const TextView operation = since(begin);
    while (is_one_of(peek(), U" \t")) ++at_;
    if (peek() == '#' || (peek(1) == '(' && is_one_of(peek(), U"<>"))) return;
    Word target = word();
    if (operation == U">&") forbid(target.source, kAfterRedirection);
    if (operation == U"<<" || operation == U"<<-") {
      forbid(target.source, kInLiteralDocument);
      documents_.push_back({std::move(target), operation == U"<<-"});
    }
  }

  void document(const Document& pending) {
    const std::size_t begin = at_;
    TextView body;
    while (!done()) {
      TextView line = take_line();
      take(U"\n");
      while (pending.strips_tabs && line.starts_with('\t')) line.remove_prefix(1);
      if (line == pending.marker.value) break;
      body = since(begin);
    }
    if (pending.marker.source != pending.marker.value) {
      forbid(body, kInLiteralDocument);
      return;
    }
    Text ignored;
    nested(body).expanding_text(ignored, Context::kHereDocument);
  }

  void finish(const std::vector<Word>& words) {
    if (const auto command = skip_prefixes(words); !command.empty() && !first_name_) {
      first_name_ = command.front();
    }
    if (pattern_.holes.empty()) return;  // As in each of the million commands of a generated file.
    for (const Hazard& hazard : find_hazards(words, in_test_)) forbid(hazard.source, hazard.reason);
    for (const TextView script : find_scripts(words)) nested(script).commands();
    for (const Word& each : words) {
      if (each.source == U"]]") in_test_ = false;
      if (in_array_ && each.source.starts_with('[')) {
        forbid(each.source.substr(0, each.source.rfind(U"]=")), kInArithmetic);
      }
    }
  }

  Word word() {
    const std::size_t begin = at_;
    Text value;
    while (!done() && !is_one_of(peek(), U" \t\n<>()|&;")) {
      if (is_plain(peek())) {
        const TextView run(rest().begin(), std::ranges::find_if_not(rest(), is_plain));
        value += run;
        at_ += run.size();
      } else if (take(U"\\")) {
        escaped(value, {});
      } else if (take(U"'")) {
        single_quotes(value, Context::kSingleQuotes);
      } else if (take(U"$'")) {
        only_words_ = false;
        single_quotes(value, Context::kDollarQuotes);
      } else if (take(U"\"")) {
        expanding_text(value, Context::kDoubleQuotes);
      } else if (!expansion(value, Context::kBare)) {
        if (is_one_of(peek(), U"*?[{~!")) only_words_ = false;
        if (peek() == '~') name_end_ = at_ + 1;
        copy_unit(value, Context::kBare);
      }
    }
    const TextView source = since(begin);
    const bool outermost = text_.size() == pattern_.text.size();
    if (outermost && source.find_first_of(U" \t\n(`") == TextView::npos) {
      for (const char32_t unit : source) {
        if (!is_hole(unit)) continue;
        scan_.sites[unit - kFirstHole].word_begin = begin;
        scan_.sites[unit - kFirstHole].word_end = at_;
      }
    }
    return {source, std::move(value)};
  }

  // After a backslash. It quotes only the units in `special`, or any unit if that is empty.
  void escaped(Text& value, TextView special) {
    forbid(rest().substr(0, 1), kAfterBackslash);
    if (done() || !special.empty() || peek() == '\n') only_words_ = false;
    if (take(U"\n")) return;
    const bool quotes = !done() && (special.empty() || is_one_of(peek(), special));
    value += quotes ? text_[at_++] : U'\\';
  }

  void single_quotes(Text& value, Context context) {
    const bool has_escapes = context == Context::kDollarQuotes || dialect_ == Dialect::kFish;
    while (!done()) {
      if (take(U"'")) return;
      if (has_escapes && take(U"\\")) {
        if (peek() == '\'') forbid(rest(), kAfterAmbiguousQuote);
        if (context == Context::kDollarQuotes && take(U"n")) {
          value += U'\n';
        } else {
          escaped(value, U"\\'\"");
        }
      } else {
        copy_unit(value, context);
      }
    }
    only_words_ = false;
  }

  // The inside of double quotes, or the body of a here-document.
  void expanding_text(Text& value, Context context) {
    const bool in_document = context == Context::kHereDocument;
    while (!done()) {
      const std::size_t begin = at_;
      if (!in_document && take(U"\"")) return;
      if (take(U"\\")) {
        escaped(value, U"$`\"\\");
      } else if (!expansion(value, context)) {
        copy_unit(value, context);
      } else if (in_document) {
        forbid(since(begin), kInLiteralDocument);
      }
    }
    only_words_ = false;
  }

  // Reads what starts with `$` or a backtick, if that comes next.
  bool expansion(Text& value, Context context) {
    if (!is_one_of(peek(), U"$`")) return false;
    const Descent descent(depth_);
    only_words_ = false;
    value += kExpansion;
    if (take(U"`")) {
      backticks(context == Context::kDoubleQuotes);
    } else if (take(U"$((")) {
      enclosed('(', ')', 2, kInArithmetic);
    } else if (take(U"$[")) {
      enclosed('[', ']', 1, kInArithmetic);
    } else if (take(U"${")) {
      parameter(context);
    } else if (take(U"$(")) {
      commands(')');
    } else if (!take(U"$$")) {
      ++at_;
      forbid(rest().substr(0, 1), kAfterDollar);
      while (is_name_unit(peek())) ++at_;
      name_end_ = at_;
    }
    return true;
  }

  // Shells disagree on single quotes inside "${...}"; that matters only if they hide syntax.
  void parameter(Context context) {
    const std::size_t begin = at_;
    enclosed(kEnd, '}', 1, kInParameter);
    const TextView inside = since(begin);
    if (context == Context::kBare || inside.find('\'') == TextView::npos) return;
    if (inside.find('"') != TextView::npos || inside.find('}') + 1 != inside.size()) {
      forbid(rest(), "follows single quotes inside \"${...}\", which shells read differently");
    }
  }

  // Skips to the bracket that closes `open_count` open ones. No placeholder may stand inside.
  void enclosed(char32_t open, char32_t close, int open_count, std::string_view reason) {
    const std::size_t begin = at_;
    Text ignored;
    while (!done() && open_count > 0) {
      if (take(U"\\")) {
        escaped(ignored, {});
      } else if (take(U"'")) {
        single_quotes(ignored, Context::kSingleQuotes);
      } else if (take(U"\"")) {
        expanding_text(ignored, Context::kDoubleQuotes);
      } else if (!expansion(ignored, Context::kBare)) {
        if (peek() == open) ++open_count;
        if (peek() == close) --open_count;
        ++at_;
      }
    }
    forbid(since(begin), reason);
  }

  void backticks(bool in_double_quotes) {
    Text script;
    while (!done() && !take(U"`")) {
      if (take(U"\\")) {
        escaped(script, in_double_quotes ? U"$`\\\"" : U"$`\\");
      } else {
        copy_unit(script, in_double_quotes ? Context::kQuotedBackticks : Context::kBackticks);
      }
    }
    nested(script).commands();
  }

  TextView text_;
  const Pattern& pattern_;
  Dialect dialect_;
  Scan& scan_;
  int depth_;
  std::size_t at_ = 0;
  /// Where the last `$name` or `~` ended.
  std::size_t name_end_ = TextView::npos;
  std::vector<Document> documents_;
  std::optional<Word> first_name_;
  bool only_words_ = true;
  bool in_test_ = false;
  bool in_array_ = false;
};

}  // namespace

Scan scan_shell(const Pattern& pattern, Dialect dialect) {
  // {#}, {%} and tokens are safe anywhere, even in arithmetic.
  Text text = pattern.text;
  std::ranges::replace_if(
      text, [&](char32_t unit) { return is_hole(unit) && pattern.hole(unit).is_plain(); }, U'0');

  Scan scan;
  scan.sites.resize(pattern.holes.size());
  Scanner scanner(text, pattern, dialect, scan, 0);
  const std::vector<Word> words = scanner.commands();
  scan.needs_shell = !scanner.only_words() || words.empty() || is_special_to_shell(words.front());
  if (const std::optional<Word>& name = scanner.first_name();
      name && name->source.find_first_of(U"$`~*?") == TextView::npos &&
      std::ranges::none_of(name->value, is_hole)) {
    scan.program.assign(name->value.begin(), name->value.end());
  }
  return scan;
}

}  // namespace weft::cli
