#include "cli/command_template.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <utility>

namespace weft::cli {

CommandTemplate::CommandTemplate(std::string_view source, const Vocabulary& vocabulary,
                                 const Shell& shell, TemplateStyle style)
    : pattern_(source, vocabulary), shell_(shell) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({source.data(), source.size()});
  runs_values_ = !style.direct && (trimmed.empty() || trimmed == vocabulary.all);
  if (runs_values_) {
    pattern_ = Pattern(vocabulary.all, vocabulary);
    return;
  }
  if (style.append_values && pattern_.holes.empty()) {
    pattern_ = Pattern(std::string(source) + ' ' + vocabulary.all, vocabulary);
  }
  Scan scan = scan_shell(pattern_, shell_.dialect);
  sites_ = std::move(scan.sites);
  direct_ = style.direct || (!scan.needs_shell && shell_.only_starts(scan.program));
  program_ = std::move(scan.program);
  if (style.repeat_words) find_repeated_words();
}

void CommandTemplate::find_repeated_words() {
  const Text& text = pattern_.text;
  const auto in_run = [&](std::size_t at) {
    return is_hole(text[at]) || is_plain(text[at]) || text[at] == '=' || text[at] == ':';
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_hole(text[at]) || pattern_.hole(text[at]).kind != Placeholder::Kind::kAll) continue;
    const Site& site = sites_[text[at] - kFirstHole];
    Range word{site.word_begin, site.word_end};
    if (word.begin == word.end) {
      // Inside a longer string, only text that cannot change the quoting is safe to repeat.
      const std::size_t floor = repeated_.empty() ? 0 : repeated_.back().end;
      word = {at, at};
      while (word.begin > floor && in_run(word.begin - 1)) --word.begin;
      while (word.end < text.size() && in_run(word.end)) ++word.end;
    }
    repeated_.push_back(word);
    at = word.end - 1;
  }
}

std::string CommandTemplate::script(const Values& values) const {
  if (runs_values_) return pattern_.fill(values);
  std::string out;
  out.reserve(pattern_.text.size());
  std::size_t at = 0;
  for (const Range word : repeated_) {
    if (values.cells.size() < 2) break;
    render({at, word.begin}, values, values, out);
    for (std::size_t i = 0; i < values.cells.size(); ++i) {
      if (i > 0) out += ' ';
      Values one = values;
      one.cells = values.cells.subspan(i, 1);
      render(word, values, one, out);
    }
    at = word.end;
  }
  render({at, pattern_.text.size()}, values, values, out);
  return out;
}

void CommandTemplate::render(Range range, const Values& values, const Values& for_all,
                             std::string& out) const {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    const char32_t unit = pattern_.text[at];
    if (is_hole(unit)) {
      const bool all = pattern_.hole(unit).kind == Placeholder::Kind::kAll;
      out += render_hole(unit, all ? for_all : values);
    } else {
      out += static_cast<char>(unit);
    }
  }
}

std::string CommandTemplate::render_hole(char32_t unit, const Values& values) const {
  std::vector<std::string> pieces = pattern_.hole(unit).select(values);
  const std::vector<Layer>& layers = sites_[unit - kFirstHole].layers;
  for (std::size_t depth = layers.size(); depth-- > 0;) {
    const Dialect dialect = depth == 0 ? shell_.dialect : Dialect::kPosix;
    for (std::string& piece : pieces) piece = escape(piece, layers[depth], dialect);
    // The spaces between values separate words only for the innermost shell.
    if (pieces.size() > 1) pieces = {absl::StrJoin(pieces, " ")};
  }
  return pieces.empty() ? std::string() : std::move(pieces.front());
}

std::vector<std::string> CommandTemplate::arguments(std::string_view script) const {
  return direct_ ? split_words(script) : shell_.arguments_for(script);
}

std::string quote_words(std::span<const std::string> words, const Vocabulary& vocabulary,
                        Dialect dialect) {
  return absl::StrJoin(words, " ", [&](std::string* out, const std::string& word) {
    const Text text = Pattern(word, vocabulary).text;
    // A lone placeholder is left bare, so that several values become several arguments.
    *out += text.size() == 1 && is_hole(text.front()) ? word : quote(word, dialect);
  });
}

}  // namespace weft::cli
