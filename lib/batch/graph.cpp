#include <filesystem>
#include <limits>
#include <weft/batch/graph.hpp>

#include "batch/graph_storage.hpp"
#include "batch/identity.hpp"
#include "batch/refusal.hpp"

namespace weft::batch {
namespace {

constexpr std::size_t kMostNodesOrEdges = std::numeric_limits<std::int32_t>::max();

void check_room(std::size_t count) {
  if (count >= kMostNodesOrEdges) throw Error("a graph holds at most 2^31 jobs and 2^31 edges");
}

// Hashes one spelling for each path, as far as that can be told without looking at the file system.
std::uint64_t written_hash(std::string_view base, std::string_view directory,
                           std::string_view output) {
  if (output.empty()) return 0;
  thread_local std::string path;
  path.clear();
  for (const std::string_view part : {base, directory, output}) {
    if (part.starts_with('/')) path.clear();
    if (!path.empty() && !part.empty()) path += '/';
    path += part;
  }
  for (std::size_t at = 0; (at = path.find("/./", at)) != std::string::npos;) path.erase(at, 2);
  if (path.find("/../") != std::string::npos || path.find("//") != std::string::npos) {
    path = std::filesystem::path(path).lexically_normal();
  }
  return path == "/dev/null" ? 0 : hash_bytes(path) | 1;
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

void Graph::Packed::assign(const Job& job, const Graph& graph) {
  check_runnable(job);
  if (job.name.empty()) refuse(job, "needs a name to be part of a graph");
  name_hash = Storage::Name(job.name).hash;
  written.resize(0);
  claim = 0;
  const auto writes = [&](const std::string& output) {
    written.push_back(written_hash(graph.storage().working_directory, job.directory, output));
    if (written.back() != 0) claim += hash_bytes(output);
  };
  writes(job.stdout_path);
  for (const std::string& output : job.outputs) writes(output);
  claim = (claim != 0 ? claim : ~hash_bytes(job.name)) | 1;
  content = content_of(job);
  fields.assign(job);
  if (uses != job.uses) uses = job.uses;
  if (directory != job.directory) directory = job.directory;
  if (coroutine || job.coroutine) coroutine = job.coroutine;
}

void Graph::Packed::prefetch(const Graph& graph) const {
  graph.storage().names.prefetch(Storage::Name(name_hash, {}));
  for (const std::uint64_t path : written) {
    if (path != 0) graph.storage().writers.prefetch(path);
  }
}

Node Graph::add(const Job& job) {
  storage_->scratch.assign(job, *this);
  storage_->scratch.prefetch(*this);
  return add(storage_->scratch);
}

Node Graph::add(const Packed& job) {
  check_room(size());
  const auto namesake = storage_->names.find(Storage::Name(job.name_hash, job.fields.name()));
  if (namesake != storage_->names.end()) {
    const std::string origin = this->job(namesake->node).origin;
    refuse(job.fields.unpack(),
           "is defined twice" + (origin.empty() ? "" : "; the first is at " + origin));
  }
  for (std::size_t i = 0; i < job.written.size(); ++i) {
    const auto other = storage_->writers.find(job.written[i]);
    if (other == storage_->writers.end()) continue;
    const Job whole = job.fields.unpack();
    refuse(whole, "writes " + (i == 0 ? whole.stdout_path : whole.outputs[i - 1]) +
                      ", and so does " + mention(this->job(other->second)));
  }

  const auto node = static_cast<Node>(size());
  storage_->jobs.push_back(job.fields);
  storage_->facts.push_back({job.content, job.claim, storage_->demands.number(job.uses),
                             storage_->directories.number(job.directory)});
  storage_->names.insert({job.name_hash, node});
  for (const std::uint64_t path : job.written) {
    if (path != 0) storage_->writers.emplace(path, node);
  }
  if (job.coroutine) storage_->coroutines.emplace(node, job.coroutine);
  return node;
}

Node Graph::add_group(std::span<const Node> members) {
  check_room(size());
  const auto group = static_cast<Node>(size());
  storage_->scratch.fields.assign({});
  storage_->jobs.push_back(storage_->scratch.fields);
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
  std::size_t left = checked.size();
  for (Node node = 0; left > 0; ++node) {
    if (graph.is_group(node) || checked[storage.facts[node].demand]) continue;
    --left;
    checked[storage.facts[node].demand] = true;
    check_demand(graph.job(node), options);
  }
}

}  // namespace weft::batch
