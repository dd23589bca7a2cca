#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>
#include <weft/batch/job.hpp>

#include "cli/command_template.hpp"
#include "cli/job_spec.hpp"

namespace weft::cli {

/// The placeholders of one entry of a job file, read once and filled for each of its jobs.
class JobTemplate {
 public:
  struct Prerequisite {
    Pattern name;
    std::size_t line;
    bool must_succeed;
  };

  /// `spec` must outlive the template.
  ///
  /// Throws: BadLine.
  JobTemplate(const JobSpec& spec, const Vocabulary& vocabulary, const Shell& shell);

  /// Sets the command and the files of `job`, and asks for each token that the command names.
  ///
  /// Throws: BadLine if a value leads out of the folder of `stdout`.
  void fill(const Values& values, batch::Job& job) const;

  [[nodiscard]] const std::vector<Prerequisite>& prerequisites() const { return prerequisites_; }

 private:
  void check_stdout(const std::string& path) const;

  // One of the two. A generated file has a million commands with nothing to fill in.
  std::optional<CommandTemplate> command_;
  const std::vector<std::string>* words_ = nullptr;
  std::vector<Prerequisite> prerequisites_;
  std::vector<Pattern> inputs_;
  std::vector<Pattern> outputs_;
  Pattern stdout_;
  std::size_t stdout_line_ = 0;
};

}  // namespace weft::cli
