#pragma once

#include <map>
#include <string>
#include <weft/batch/graph.hpp>

#include "cli/settings.hpp"

namespace weft::cli {

struct JobFile {
  batch::Graph graph;
  std::map<std::string, batch::Resource> resources;
};

/// Reads JSON Lines if `path` ends in .jsonl, .ndjson or .json, and otherwise TOML. `policy` takes
/// precedence over the file's defaults. With `tag`, output is tagged with each job's name.
///
/// Throws: Refusal, with the file and the line. Cycles are left to `Graph::validate`.
[[nodiscard]] JobFile load_job_file(const std::string& path, const Policy& policy = {},
                                    bool tag = false);

}  // namespace weft::cli
