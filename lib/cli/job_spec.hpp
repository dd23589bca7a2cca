#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include <weft/batch/options.hpp>

#include "cli/document.hpp"
#include "cli/settings.hpp"

// The keys of a job file, checked for their types and spelling.
namespace weft::cli {

/// Runs `action`, and blames `line` if it is refused.
template <class Action>
auto at_line(std::size_t line, const Action& action) {
  try {
    return action();
  } catch (const Refusal& refusal) {
    throw BadLine(line, refusal.what());
  }
}

/// Throws: BadLine if `count` is more jobs than a file may have.
void check_job_count(std::size_t count, std::size_t line);

/// A string and where it was written.
struct Located {
  std::string text;
  std::size_t line = 0;
};

/// One `[job.NAME]`, or one JSON line.
struct JobSpec {
  Located name;
  /// One entry for a shell command.
  std::vector<std::string> run;
  std::size_t run_line = 0;
  bool run_is_array = false;
  std::optional<Node> each;
  std::vector<Located> needs;
  std::vector<Located> after;
  std::vector<Located> inputs;
  std::vector<Located> outputs;
  /// Its text is empty if there is none.
  Located stdout_path;
  Policy policy;
  std::optional<batch::Demand> uses;
};

/// What a job file says besides its jobs.
struct FileSettings {
  /// Only its `policy` and `uses` are set.
  JobSpec defaults;
  std::map<std::string, batch::Resource> resources;
};

/// Reads `version`, `defaults` and `resources`, and passes over `job`. Throws: BadLine.
[[nodiscard]] FileSettings read_file_settings(const Node& root);

/// Replaces `spec`, keeping its storage. `table` is named by its key or, in JSON Lines, by its
/// `id`.
///
/// Throws: BadLine.
void read_job_spec(const Node& table, JobSpec& spec);

/// The text of a string, number or boolean. Throws: BadLine for anything else.
[[nodiscard]] const std::string& scalar_of(const Node& node, const std::string& what);

/// The entries of a table. Throws: BadLine for anything else, or a key given twice.
[[nodiscard]] const std::vector<Node>& entries_of(const Node& node);

}  // namespace weft::cli
