#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "batch/packed_job.hpp"
#include "cli/file_job_maker.hpp"

namespace weft::cli {

/// One entry of a job file, with as much done as can be without knowing the others.
struct Entry {
  /// Set if it has `each`. Otherwise the rest is its one job.
  std::unique_ptr<JobSpec> stage;
  batch::Graph::Packed job;
  std::vector<Link> links;
  std::size_t line = 0;
};

/// Takes a file's entries in any order, and turns them into jobs and edges. Every member throws
/// BadLine or Refusal for a fault in the file.
class GraphBuilder {
 public:
  explicit GraphBuilder(const FileJobMaker& maker) : maker_(maker) {}

  /// Makes entries for a builder, which may be in use on another thread meanwhile.
  class Reader {
   public:
    explicit Reader(const GraphBuilder& builder) : builder_(builder) {}

    /// Replaces `entry`, keeping its storage.
    void read(const Node& table, Entry& entry);

   private:
    const GraphBuilder& builder_;
    JobSpec spec_;
    LinkedJob made_;
  };

  void add(std::span<const Entry> entries);
  [[nodiscard]] batch::Graph finish() &&;

 private:
  void add_one(const Entry& entry);
  void add_many(const JobSpec& spec);
  [[noreturn]] void refuse_orphan() const;

  const FileJobMaker& maker_;
  GraphWriter writer_;
  // Entries whose `each` names a job not yet seen, by that name; and those whose job has come.
  std::map<std::string, std::vector<JobSpec>> orphans_;
  std::deque<JobSpec> adopted_;
};

}  // namespace weft::cli
