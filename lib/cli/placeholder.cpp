#include "cli/placeholder.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <weft/batch/job.hpp>

#include "cli/quote.hpp"
#include "cli/refusal.hpp"

namespace weft::cli {
namespace {

using Kind = Placeholder::Kind;
using Part = Placeholder::Part;

constexpr std::array<std::pair<std::string_view, Part>, 5> kPartSuffixes{{
    {"", Part::kWhole},
    {"/.", Part::kStem},
    {"//", Part::kDirectory},
    {"/", Part::kBase},
    {".", Part::kNoExtension},
}};

std::string_view without_extension(std::string_view path) {
  const auto last = path.find_last_of("./");
  return last != std::string_view::npos && path[last] == '.' ? path.substr(0, last) : path;
}

std::string_view base_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view directory_of(std::string_view path) {
  const auto trimmed = [](std::string_view text) {
    return text.substr(0, text.find_last_not_of('/') + 1);
  };
  const std::string_view whole = trimmed(path);
  const std::string_view parent = trimmed(whole.substr(0, whole.rfind('/') + 1));
  if (!parent.empty()) return parent;
  return path.starts_with('/') ? "/" : ".";
}

std::string_view part_of(std::string_view value, Part part) {
  switch (part) {
    case Part::kNoExtension:
      return without_extension(value);
    case Part::kBase:
      return base_of(value);
    case Part::kDirectory:
      return directory_of(value);
    case Part::kStem:
      return without_extension(base_of(value));
    case Part::kWhole:
      break;
  }
  return value;
}

bool looks_like_name(std::string_view word) {
  const auto is_letter = [](unsigned char c) {
    return absl::ascii_isalpha(c) || c == '_' || c >= 0x80;
  };
  return !word.empty() && is_letter(word.front()) &&
         std::ranges::all_of(word, [&](unsigned char c) {
           return is_letter(c) || absl::ascii_isdigit(c) || c == '-';
         });
}

// Text that has the form of a placeholder. It may still name nothing.
struct Reading {
  Placeholder placeholder;
  bool resolved = true;
};

std::optional<Reading> read_reference(std::string_view name, const Vocabulary& vocabulary) {
  const auto reading = [](Kind kind, std::ptrdiff_t index, bool resolved) {
    Reading result{.placeholder = {}, .resolved = resolved};
    result.placeholder.kind = kind;
    result.placeholder.index = index;
    return result;
  };
  if (name.empty()) return reading(Kind::kAll, 0, vocabulary.width != 0);
  if (vocabulary.has_id && name == "id") return reading(Kind::kId, 0, true);
  if (const auto at = find_column(vocabulary.columns, name)) {
    return reading(Kind::kColumn, static_cast<std::ptrdiff_t>(*at), true);
  }
  int number = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), number);
  if (error == std::errc{} && end == name.end() && number != 0) {
    const std::ptrdiff_t position = number;
    return reading(Kind::kColumn, position > 0 ? position - 1 : position,
                   !vocabulary.width || std::cmp_less_equal(std::abs(position), *vocabulary.width));
  }
  if (vocabulary.named && looks_like_name(name)) return reading(Kind::kColumn, 0, false);
  return std::nullopt;
}

// Reads the placeholder that `rest` starts with, if it does.
std::optional<Reading> read_braces(std::string_view rest, const Vocabulary& vocabulary) {
  if (!rest.starts_with('{')) return std::nullopt;
  const auto close = rest.find_first_of("{}", 1);
  if (close == std::string_view::npos || rest[close] != '}') return std::nullopt;
  std::string_view inside = rest.substr(1, close - 1);
  if (inside.empty() && vocabulary.all != "{}") return std::nullopt;

  std::optional<Reading> reading;
  if (inside == "#" || inside == "%" || std::ranges::count(vocabulary.tokens, inside) > 0) {
    reading = Reading{};
    reading->placeholder.kind = inside == "#" ? Kind::kSequence : Kind::kGranted;
    if (inside != "#" && inside != "%") reading->placeholder.resource = inside;
  }
  const bool requoted = inside.ends_with(":q");
  if (requoted) inside.remove_suffix(2);
  for (const auto& [suffix, part] : kPartSuffixes) {
    if (reading || !inside.ends_with(suffix)) continue;
    reading = read_reference(inside.substr(0, inside.size() - suffix.size()), vocabulary);
    if (reading) reading->placeholder.part = part;
  }
  if (reading) {
    reading->placeholder.requoted = requoted;
    reading->placeholder.spelling = rest.substr(0, close + 1);
  }
  return reading;
}

// `${name}`, `${1}` and `${#}` belong to the shell; `${}` and `${.}` mean nothing to it.
bool is_shell_parameter(std::string_view before, const Placeholder& placeholder) {
  return before.ends_with('$') && placeholder.kind != Kind::kAll && placeholder.spelling != "{%}";
}

[[noreturn]] void refuse_unknown(const std::string& spelling, const Vocabulary& vocabulary) {
  std::vector<std::string> names = vocabulary.columns;
  if (vocabulary.has_id && !find_column(names, "id")) names.emplace_back("id");
  names.insert(names.end(), vocabulary.tokens.begin(), vocabulary.tokens.end());
  const std::string known =
      names.empty() ? absl::StrCat("each job has ", vocabulary.width.value_or(0),
                                   vocabulary.width == 1 ? " value" : " values")
                    : absl::StrCat(vocabulary.has_id ? "there are {" : "the first row has {",
                                   absl::StrJoin(names, "} {"), "}");
  const bool unsplit = vocabulary.columns.size() == 1 &&
                       vocabulary.columns.front().find_first_of(",;\t|") != std::string::npos;
  throw Refusal(
      absl::StrCat(spelling, " names no column: ", known, ". ",
                   unsplit ? "Split the table with --csv or --colsep, or write {" : "Write {",
                   spelling, "} for the text itself"));
}

}  // namespace

std::optional<std::size_t> find_column(std::span<const std::string> columns,
                                       std::string_view name) {
  auto found = std::ranges::find(columns, name);
  if (found == columns.end()) {
    found = std::ranges::find_if(columns, [&](const std::string& column) {
      return absl::EqualsIgnoreCase(column, {name.data(), name.size()});
    });
  }
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

std::vector<std::string> Placeholder::select(const Values& values) const {
  if (kind == Kind::kSequence) return {std::to_string(values.sequence)};
  if (kind == Kind::kGranted) return {batch::granted(resource)};

  const auto spell = [this](std::string_view value) {
    const std::string_view piece = part_of(value, part);
    return requoted ? quote(piece) : std::string(piece);
  };
  if (kind == Kind::kId) return {spell(values.id)};

  std::span<const std::string> chosen = values.cells;
  if (kind == Kind::kColumn) {
    const std::ptrdiff_t at = index < 0 ? std::ssize(chosen) + index : index;
    if (at < 0 || at >= std::ssize(chosen)) return {};
    chosen = chosen.subspan(static_cast<std::size_t>(at), 1);
  }
  std::vector<std::string> selected;
  selected.reserve(chosen.size());
  for (const std::string& value : chosen) selected.push_back(spell(value));
  return selected;
}

Pattern::Pattern(std::string_view source, const Vocabulary& vocabulary) {
  const auto add_hole = [&](Placeholder placeholder) {
    text += static_cast<char32_t>(kFirstHole + holes.size());
    holes.push_back(std::move(placeholder));
    return holes.back().spelling.size();
  };
  const auto add_bytes = [&](std::string_view bytes) {
    text.resize(text.size() + bytes.size());
    std::ranges::transform(bytes, text.end() - std::ssize(bytes),
                           [](unsigned char byte) { return byte; });
    return bytes.size();
  };

  const auto last_perl_end = source.rfind("=}");
  for (std::size_t at = 0; at < source.size();) {
    const std::string_view rest = source.substr(at);
    if (vocabulary.all != "{}" && rest.starts_with(vocabulary.all)) {
      at += add_hole({.spelling = vocabulary.all});
    } else if (!rest.starts_with('{')) {
      const std::array starts{'{', vocabulary.all.front()};
      const auto* const next =
          std::find_first_of(rest.begin() + 1, rest.end(), starts.begin(), starts.end());
      at += add_bytes({rest.begin(), next});
    } else if (rest.starts_with("{=") && last_perl_end != std::string_view::npos &&
               last_perl_end > at + 1) {
      throw Refusal(
          "Perl expressions, {= ... =}, are not supported: use the shell, as in "
          "v={}; echo \"${v%.gz}\"");
    } else if (const auto inner = read_braces(rest.substr(1), vocabulary);
               inner && rest.substr(1 + inner->placeholder.spelling.size()).starts_with('}')) {
      at += add_bytes(inner->placeholder.spelling) + 2;
    } else if (auto found = read_braces(rest, vocabulary);
               found && !is_shell_parameter(source.substr(0, at), found->placeholder)) {
      if (!found->resolved) refuse_unknown(found->placeholder.spelling, vocabulary);
      at += add_hole(std::move(found->placeholder));
    } else {
      at += add_bytes(rest.substr(0, 1));
    }
  }
}

std::size_t Pattern::columns_needed() const {
  std::ptrdiff_t needed = 0;
  for (const Placeholder& placeholder : holes) {
    if (placeholder.kind != Kind::kColumn) continue;
    needed = std::max({needed, placeholder.index + 1, -placeholder.index});
  }
  return static_cast<std::size_t>(needed);
}

void Pattern::forbid_granted(std::string_view what) const {
  const auto granted = std::ranges::find(holes, Kind::kGranted, &Placeholder::kind);
  if (granted == holes.end()) return;
  throw Refusal(granted->spelling + " is not known until the job starts, too late for " +
                std::string(what));
}

std::string Pattern::fill(const Values& values) const {
  std::string filled;
  filled.reserve(text.size());
  for (const char32_t unit : text) {
    if (is_hole(unit)) {
      filled += absl::StrJoin(hole(unit).select(values), " ");
    } else {
      filled += static_cast<char>(unit);
    }
  }
  return filled;
}

}  // namespace weft::cli
