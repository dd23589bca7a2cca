#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command_template.hpp"
#include "cli/graph_writer.hpp"
#include "cli/job_spec.hpp"
#include "cli/shell_words.hpp"

namespace weft::cli {

/// The placeholders of one entry of a job file, read once and filled for each of its jobs.
class JobTemplate {
 public:
  /// `spec` and `shell` must outlive the template.
  ///
  /// Throws: BadLine.
  JobTemplate(const JobSpec& spec, const Vocabulary& vocabulary, const Shell& shell);

  /// Sets the command, the files and the links of `made`, and asks for each token that the command
  /// names.
  ///
  /// Throws: BadLine if a value leads out of the folder of `stdout`.
  void fill(const Values& values, LinkedJob& made) const;

 private:
  void fill_command(const Values& values, batch::Job& job) const;
  void check_stdout(const Pattern& pattern, const std::string& path) const;

  // A generated file has a million entries with nothing to fill in. Such text is taken from the
  // spec as it stands, and a template for it allocates nothing.
  const JobSpec& spec_;
  const Shell& shell_;
  std::optional<CommandTemplate> command_;
  std::optional<PlainCommand> plain_;
  std::vector<Pattern> patterns_;  // For the other texts, in the order that `fill` meets them.
};

}  // namespace weft::cli
