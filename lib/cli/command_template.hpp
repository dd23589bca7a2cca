#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/placeholder.hpp"
#include "cli/shell.hpp"
#include "cli/shell_scan.hpp"

namespace weft::cli {

struct TemplateStyle {
  /// Add `{}` at the end if there is no placeholder.
  bool append_values = false;
  /// With several values, repeat the whole word around `{}` for each, as -X does.
  bool repeat_words = false;
  /// Never involve a shell. For templates made by `quote_words`.
  bool direct = false;
};

/// A shell command with placeholders, which it fills so that values stay data.
class CommandTemplate {
 public:
  /// An empty `source`, or a lone `{}`, runs the values themselves as code. `shell` must outlive
  /// the template.
  ///
  /// Throws: Refusal for a placeholder that names no column, or that cannot be quoted.
  CommandTemplate(std::string_view source, const Vocabulary& vocabulary, const Shell& shell,
                  TemplateStyle style = {});

  /// The command as shell text.
  [[nodiscard]] std::string script(const Values& values) const;

  /// The arguments that run `script`, through the shell only if that makes a difference.
  [[nodiscard]] std::vector<std::string> arguments(std::string_view script) const;

  [[nodiscard]] const Pattern& pattern() const { return pattern_; }
  [[nodiscard]] bool is_direct() const { return direct_; }
  /// The name of the first command, or empty if it depends on a value or a variable.
  [[nodiscard]] const std::string& program() const { return program_; }

 private:
  struct Range {
    std::size_t begin;
    std::size_t end;
  };

  void find_repeated_words();
  void render(Range range, const Values& values, const Values& for_all, std::string& out) const;
  [[nodiscard]] std::string render_hole(char32_t unit, const Values& values) const;

  Pattern pattern_;
  const Shell& shell_;
  std::string program_;
  std::vector<Site> sites_;
  std::vector<Range> repeated_;
  bool runs_values_ = false;
  bool direct_ = false;
};

/// A template in which each of `words` stays one argument, whatever it holds.
[[nodiscard]] std::string quote_words(std::span<const std::string> words,
                                      const Vocabulary& vocabulary, Dialect dialect);

}  // namespace weft::cli
