#include <absl/container/inlined_vector.h>

#include <filesystem>
#include <limits>
#include <weft/batch/graph.hpp>

#include "batch/files.hpp"
#include "batch/graph_storage.hpp"
#include "batch/identity.hpp"
#include "batch/refusal.hpp"

namespace weft::batch {
namespace {

constexpr std::size_t kMostNodesOrEdges = std::numeric_limits<std::int32_t>::max();

void check_room(std::size_t count) {
  if (count >= kMostNodesOrEdges) throw Error("a graph holds at most 2^31 jobs and 2^31 edges");
}

// One spelling for each path, as far as that can be told without looking at the file system.
std::string plain_path(const std::string& base, const Job& job, const std::string& output) {
  std::string path = path_in(base, path_in(job.directory, output));
  for (std::size_t at = 0; (at = path.find("/./", at)) != std::string::npos;) path.erase(at, 2);
  if (path.find("/../") == std::string::npos && path.find("//") == std::string::npos) return path;
  return std::filesystem::path(path).lexically_normal();
}

void add_edge(Graph::Storage& storage, Node job, Node prerequisite, bool must_succeed) {
  if (job >= storage.facts.size() || prerequisite >= storage.facts.size()) {
    throw Error("an edge names a node that is not in this graph");
  }
  check_room(storage.edges.size());
  storage.edges.push_back({prerequisite, job, must_succeed});
}

}  // namespace

Graph::Graph() : storage_(std::make_unique<Storage>()) {
  storage_->working_directory = std::filesystem::current_path();
}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

Node Graph::add(const Job& job) {
  check_room(size());
  check_runnable(job);
  if (job.name.empty()) refuse(job, "needs a name to be part of a graph");
  // The tables are far larger than the cache, so their lines are fetched while other work is done.
  const Storage::Name name(job.name);
  storage_->names.prefetch(name);
  absl::InlinedVector<std::pair<std::uint64_t, const std::string*>, 4>
      written;  // By a path's hash.
  std::uint64_t claim = 0;
  const auto writes = [&](const std::string& output) {
    const std::string path = plain_path(storage_->working_directory, job, output);
    if (path == "/dev/null") return;
    storage_->writers.prefetch(written.emplace_back(hash_bytes(path), &output).first);
    claim += hash_bytes(output);
  };
  if (!job.stdout_path.empty()) writes(job.stdout_path);
  for (const std::string& output : job.outputs) writes(output);
  if (written.empty()) claim = ~hash_bytes(job.name);
  const JobId content = content_of(job);

  if (const auto other = storage_->names.find(name); other != storage_->names.end()) {
    const std::string origin = this->job(other->node).origin;
    refuse(job, "is defined twice" + (origin.empty() ? "" : "; the first is at " + origin));
  }
  for (const auto& [path, output] : written) {
    if (const auto other = storage_->writers.find(path); other != storage_->writers.end()) {
      refuse(job, "writes " + *output + ", and so does " + mention(this->job(other->second)));
    }
  }

  const auto node = static_cast<Node>(size());
  storage_->jobs.push_back(job);
  storage_->facts.push_back({content, claim | 1, storage_->demands.number(job.uses),
                             storage_->directories.number(job.directory)});
  storage_->names.insert({name.hash, node});
  for (const auto& [path, output] : written) storage_->writers.emplace(path, node);
  if (job.coroutine) storage_->coroutines.emplace(node, job.coroutine);
  return node;
}

Node Graph::add_group(std::span<const Node> members) {
  check_room(size());
  const auto group = static_cast<Node>(size());
  storage_->jobs.push_back({});
  storage_->facts.emplace_back();
  for (const Node member : members) needs(group, member);
  return group;
}

void Graph::needs(Node job, Node prerequisite) { add_edge(*storage_, job, prerequisite, true); }

void Graph::after(Node job, Node prerequisite) { add_edge(*storage_, job, prerequisite, false); }

std::optional<Node> Graph::find(std::string_view name) const {
  const auto found = storage_->names.find(Storage::Name(name));
  return found == storage_->names.end() ? std::nullopt : std::optional(found->node);
}

std::size_t Graph::size() const { return storage_->facts.size(); }

bool Graph::is_group(Node node) const { return storage_->facts.at(node).claim == 0; }

std::string_view Graph::name(Node node) const {
  return is_group(node) ? std::string_view() : storage_->jobs.name(node);
}

Job Graph::job(Node node) const {
  if (is_group(node)) return {};
  Job job = storage_->jobs[node];
  job.uses = storage_->demands[storage_->facts[node].demand];
  if (const auto found = storage_->coroutines.find(node); found != storage_->coroutines.end()) {
    job.coroutine = found->second;
  }
  return job;
}

void Graph::validate(const Options& options) const {
  check_demands(*this, options);
  [[maybe_unused]] const Topology acyclic(*this);
}

void check_demands(const Graph& graph, const Options& options) {
  const Graph::Storage& storage = graph.storage();
  std::vector<bool> checked(storage.demands.size());
  for (Node node = 0; node < graph.size(); ++node) {
    if (graph.is_group(node) || checked[storage.facts[node].demand]) continue;
    checked[storage.facts[node].demand] = true;
    check_demand(graph.job(node), options);
  }
}

}  // namespace weft::batch
