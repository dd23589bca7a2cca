#include "cli/graph_writer.hpp"

#include "cli/job_spec.hpp"

namespace weft::cli {

void GraphWriter::add(const LinkedJob& made, Stage& stage) try {
  const Node node = graph_.add(made.job);
  if (stage.parent != nullptr) graph_.needs(node, stage.parent->jobs[stage.jobs.size()]);
  stage.jobs.push_back(node);
  link(node, made.links);
} catch (const batch::Error& error) {
  throw Refusal(error.what() + stage.rows->mention(stage.jobs.size()));
}

void GraphWriter::add(const batch::Graph::Packed& job, const std::vector<Link>& links) try {
  link(graph_.add(job), links);
} catch (const batch::Error& error) {
  throw Refusal(error.what());
}

void GraphWriter::link(Node job, const std::vector<Link>& links) {
  for (const Link& one : links) {
    if (!connect(job, one)) unresolved_.emplace_back(job, one);
  }
}

const Stage* GraphWriter::find_stage(std::string_view name) const {
  const auto found = stages_.find(absl::string_view(name.data(), name.size()));
  return found == stages_.end() ? nullptr : &found->second;
}

batch::Graph GraphWriter::finish() && {
  for (const auto& [job, link] : unresolved_) {
    if (!connect(job, link)) throw BadLine(link.line, "there is no job named '" + link.name + "'");
  }
  return std::move(graph_);
}

bool GraphWriter::connect(Node job, const Link& link) {
  std::optional<Node> prerequisite;
  if (const auto found = stages_.find(link.name); found == stages_.end()) {
    prerequisite = graph_.find(link.name);
  } else if (Stage& stage = found->second; stage.jobs.size() == stage.rows->size()) {
    // Made only on demand: a group ties its jobs to one shard.
    if (!stage.group) stage.group = graph_.add_group(stage.jobs);
    prerequisite = stage.group;
  }
  if (!prerequisite) return false;
  if (link.must_succeed) {
    graph_.needs(job, *prerequisite);
  } else {
    graph_.after(job, *prerequisite);
  }
  return true;
}

}  // namespace weft::cli
