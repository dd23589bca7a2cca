#pragma once

#include <absl/container/node_hash_map.h>

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <weft/batch/graph.hpp>

#include "cli/each_rows.hpp"

namespace weft::cli {

/// An entry of a job file that has `each`, and so many jobs.
struct Stage {
  std::shared_ptr<const EachRows> rows;
  /// If set, each job needs the job of this stage that has the same row.
  const Stage* parent = nullptr;
  std::vector<batch::Graph::Node> jobs;
  std::optional<batch::Graph::Node> group;
};

/// A job's wait for the job or the stage of this name.
struct Link {
  std::string name;
  std::size_t line = 0;
  bool must_succeed = true;
};

struct LinkedJob {
  batch::Job job;
  std::vector<Link> links;
};

/// Stores jobs in a graph, and links them by name in whatever order they come.
class GraphWriter {
 public:
  using Node = batch::Graph::Node;

  /// Adds a job, as the next of `stage`.
  ///
  /// Throws: Refusal if its name or one of its outputs is taken.
  void add(const LinkedJob& made, Stage& stage);
  /// Adds a job that is part of no stage.
  void add(const batch::Graph::Packed& job, const std::vector<Link>& links);
  [[nodiscard]] Stage& add_stage(const std::string& name) { return stages_[name]; }

  [[nodiscard]] const batch::Graph& graph() const { return graph_; }
  [[nodiscard]] const Stage* find_stage(std::string_view name) const;

  /// Throws: BadLine for a link that names nothing.
  [[nodiscard]] batch::Graph finish() &&;

 private:
  void link(Node job, const std::vector<Link>& links);
  [[nodiscard]] bool connect(Node job, const Link& link);

  batch::Graph graph_;
  absl::node_hash_map<std::string, Stage> stages_;
  std::deque<std::pair<Node, Link>> unresolved_;
};

}  // namespace weft::cli
