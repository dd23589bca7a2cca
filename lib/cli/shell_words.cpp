#include "cli/shell_words.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "cli/quote.hpp"

namespace weft::cli {
namespace {

using WordList = std::initializer_list<TextView>;

constexpr std::string_view kInEval =
    "is in eval or trap, which run a value as code. Write v={}; eval 'command \"$v\"'";
constexpr std::string_view kAsVariableName =
    "is read as a variable's name, which can run a value as code. Write name={} to keep a value";

constexpr WordList kPrefixWords = {U"!",       U"{",       U"if",    U"then", U"elif",
                                   U"else",    U"while",   U"until", U"do",   U"time",
                                   U"command", U"builtin", U"coproc"};
constexpr WordList kShellNames = {U"sh",    U"ash",  U"bash",  U"dash", U"ksh",
                                  U"ksh93", U"mksh", U"rbash", U"yash", U"zsh"};
constexpr WordList kBuiltins = {
    U".",       U":",        U"[",       U"[[",        U"]]",       U"}",      U"alias",
    U"bg",      U"bind",     U"break",   U"caller",    U"case",     U"cd",     U"chdir",
    U"compgen", U"complete", U"compopt", U"continue",  U"declare",  U"dirs",   U"disown",
    U"done",    U"echo",     U"enable",  U"esac",      U"eval",     U"exec",   U"exit",
    U"export",  U"false",    U"fc",      U"fg",        U"fi",       U"for",    U"function",
    U"getopts", U"hash",     U"help",    U"history",   U"in",       U"jobs",   U"kill",
    U"let",     U"local",    U"logout",  U"mapfile",   U"popd",     U"print",  U"printf",
    U"pushd",   U"pwd",      U"read",    U"readarray", U"readonly", U"return", U"select",
    U"set",     U"shift",    U"shopt",   U"source",    U"suspend",  U"test",   U"times",
    U"trap",    U"true",     U"type",    U"typeset",   U"ulimit",   U"umask",  U"unalias",
    U"unset",   U"wait",     U"whence"};

bool is_among(TextView word, WordList list) {
  // Most comparisons end at the first letter, without a call.
  return !word.empty() && std::ranges::any_of(list, [word](TextView listed) {
    return listed.front() == word.front() && listed == word;
  });
}

// The `name` or `name[index]` that `word` assigns to; empty if it is no assignment.
TextView assigned_name(TextView word) {
  const auto end = word.find_first_of(U"[=");
  if (end == TextView::npos || end == 0) return {};
  const TextView name = word.substr(0, end);
  if (!std::ranges::all_of(name, [](char32_t c) { return is_plain(c) || is_hole(c); })) return {};
  if (word[end] == '=') return name;
  const auto close = std::min(word.find(U"]="), word.find(U"]+="));
  return close == TextView::npos ? TextView{} : word.substr(0, close + 1);
}

bool has_option(const Word& word, TextView letters) {
  return word.value.starts_with('-') && !word.value.starts_with(U"--") &&
         word.value.find_first_of(letters) != TextView::npos;
}

}  // namespace

std::span<const Word> skip_prefixes(std::span<const Word> words) {
  // An option here belongs to the prefix before it, as in `time -p`.
  while (!words.empty() &&
         (is_among(words.front().value, kPrefixWords) || words.front().value.starts_with('-') ||
          !assigned_name(words.front().source).empty())) {
    words = words.subspan(1);
  }
  // `function name { command`
  if (words.size() > 2 && words.front().source == U"function")
    return skip_prefixes(words.subspan(2));
  return words;
}

std::vector<Hazard> find_hazards(std::span<const Word> words, bool in_test) {
  std::vector<Hazard> hazards;
  const std::span<const Word> command = skip_prefixes(words);
  for (const Word& word : words.first(words.size() - command.size())) {
    const TextView name = assigned_name(word.source);
    if (name.ends_with(']')) hazards.push_back({name, kInArithmetic});
  }
  for (std::size_t i = 0; in_test && i + 1 < words.size(); ++i) {
    if (i > 0 && is_among(words[i].source, {U"-eq", U"-ne", U"-lt", U"-le", U"-gt", U"-ge"})) {
      hazards.push_back({words[i - 1].source, kInArithmetic});
      hazards.push_back({words[i + 1].source, kInArithmetic});
    }
    if (words[i].source == U"-v") hazards.push_back({words[i + 1].source, kAsVariableName});
  }
  if (command.empty()) return hazards;

  const TextView name = command.front().value;
  const bool declares = is_among(name, {U"declare", U"typeset", U"local", U"readonly", U"export"});
  const bool typed = declares && std::ranges::any_of(
                                     command, [](const Word& w) { return has_option(w, U"iaAn"); });
  for (std::size_t i = 1; i < command.size(); ++i) {
    const TextView source = command[i].source;
    if (name == U"eval" || name == U"trap") {
      hazards.push_back({source, kInEval});
    } else if (name == U"let" || typed) {
      hazards.push_back({source, kInArithmetic});
    } else if (declares && name != U"export") {
      hazards.push_back({source.substr(0, source.find('=')), kAsVariableName});
    } else if (name == U"unset" || name == U"read" ||
               (is_among(name, {U"printf", U"test", U"["}) && command[i - 1].value == U"-v")) {
      hazards.push_back({source, kAsVariableName});
    }
  }
  return hazards;
}

std::vector<TextView> find_scripts(std::span<const Word> words) {
  words = skip_prefixes(words);
  std::vector<TextView> scripts;
  if (words.empty() || is_among(words.front().value, {U"echo", U"printf"})) return scripts;
  // The shell may follow any wrapper: env, nice, sudo, xargs, find -exec.
  for (std::size_t i = 0; i < words.size(); ++i) {
    const TextView program = words[i].value;
    if (!is_among(program.substr(program.rfind('/') + 1), kShellNames)) continue;
    bool takes_script = false;
    for (++i; i < words.size() && words[i].value.find_first_of(U"-+") == 0; ++i) {
      takes_script = takes_script || has_option(words[i], U"c");
      if (is_among(words[i].value, {U"--rcfile", U"--init-file", U"+o", U"+O"}) ||
          has_option(words[i], U"oO")) {
        ++i;
      }
    }
    if (takes_script && i < words.size()) scripts.emplace_back(words[i].value);
  }
  return scripts;
}

bool is_special_to_shell(const Word& name) {
  const TextView value = name.value;
  if (!assigned_name(name.source).empty()) return true;
  if (value.find('/') != TextView::npos) return false;
  return value.empty() || value.starts_with('%') || value.starts_with('-') ||
         std::ranges::any_of(value, is_hole) || is_among(value, kPrefixWords) ||
         is_among(value, kBuiltins);
}

std::optional<PlainCommand> read_plain_command(std::string_view command) {
  const auto is_inert = [](unsigned char c) { return is_plain(c); };
  const std::string_view program = command.substr(0, command.find(' '));
  if (program.empty() || program.starts_with('-') || !std::ranges::all_of(program, is_inert)) {
    return std::nullopt;
  }
  bool needs_shell = false;
  for (const char c : command.substr(program.size())) {
    if (is_inert(c) || c == ' ' || c == '=' || c == ':' || c == ',') continue;
    if (std::string_view("<>|&;*").find(c) == std::string_view::npos) return std::nullopt;
    needs_shell = true;
  }
  if (program.find('/') != std::string_view::npos) return PlainCommand{program, needs_shell};
  // Longer than any keyword or builtin, so cutting a name short cannot make it one.
  std::array<char32_t, 16> letters{};
  const TextView name(letters.data(),
                      std::ranges::copy(program.substr(0, letters.size()), letters.data()).out);
  if (is_among(name, kPrefixWords) || name == U"function") return std::nullopt;
  return PlainCommand{program, needs_shell || is_among(name, kBuiltins)};
}

}  // namespace weft::cli
