#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "cli/file_job_maker.hpp"

namespace weft::cli {

/// One entry of a job file, with as much done as can be without knowing the others.
struct Entry {
  /// Throws: BadLine.
  void read(const Node& table, const FileJobMaker& maker);

  JobSpec spec;
  LinkedJob only_job;  ///< If it has no `each`.
};

/// Takes a file's entries in any order, and turns them into jobs and edges. Every member throws
/// BadLine or Refusal for a fault in the file.
class GraphBuilder {
 public:
  explicit GraphBuilder(const FileJobMaker& maker) : maker_(maker) {}

  void add(const Entry& entry);
  [[nodiscard]] batch::Graph finish() &&;

 private:
  void check_unused(const JobSpec& spec) const;
  void add_many(const JobSpec& spec);
  [[noreturn]] void refuse_orphan() const;

  const FileJobMaker& maker_;
  GraphWriter writer_;
  // Entries whose `each` names a job not yet seen, by that name; and those whose job has come.
  std::map<std::string, std::vector<JobSpec>> orphans_;
  std::deque<JobSpec> adopted_;
};

}  // namespace weft::cli
