#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "batch/graph_storage.hpp"
#include "batch/identity.hpp"
#include "batch/occurrences.hpp"
#include "batch/plan.hpp"

namespace weft::batch {
namespace {

constexpr Node kNoNode = std::numeric_limits<Node>::max();

// Stands for one execution of a job. It goes into the stamps of the job's dependents, so they are
// stale from the moment that it runs again, however that run ends.
std::uint64_t execution_mark(JobId id, WallTime start) {
  return Hasher()
      .add(id)
      .add(static_cast<std::uint64_t>(start.time_since_epoch().count()))
      .id()
      .low;
}

class GraphPlan final : public Plan {
 public:
  GraphPlan(const Graph& graph, const Options& options)
      : graph_(graph), storage_(graph.storage()), topology_(graph), nodes_(graph.size()) {
    check_demands(graph, options);
    DirectoryNames name_of(options.journal);
    for (std::size_t i = 0; i < storage_.directories.size(); ++i) {
      directory_names_.push_back(name_of(storage_.directories[i]));
    }
    identify();
    if (options.shard.count > 1) keep_only(options.shard);
  }

  void begin(PlanContext context) override {
    context_.emplace(std::move(context));
    rank();
    std::uint64_t total = 0;
    for (Node node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].elsewhere) continue;
      ++undecided_;
      if (!graph_.is_group(node)) ++total;
      if (nodes_[node].waiting == 0) unblocked_.push_back(node);
    }
    context_->progress.total = total;
  }

  void advance() override {
    while (!unblocked_.empty()) {
      const Node node = unblocked_.back();
      unblocked_.pop_back();
      --undecided_;
      decide(node);
    }
  }

  Work take(std::uint64_t sequence) override {
    const auto node = static_cast<Node>(sequence - 1);
    return {graph_.job(node), record_of(node)};
  }

  void finish(const Record& record) override {
    const auto node = static_cast<Node>(record.sequence - 1);
    settle(node, execution_mark(record.id, record.start),
           record.state == State::kSucceeded ? kNoNode : node, node);
  }

  [[nodiscard]] bool exhausted() const override { return undecided_ == 0; }

 private:
  struct NodeState {
    JobId id;
    std::uint64_t upstream = 0;  // The sum of the marks of the prerequisites that have ended.
    double path_seconds = 0;     // Of the longest path that starts here.
    std::uint32_t waiting = 0;
    Node culprit = kNoNode;  // A failed job that it needs, directly or not.
    Node waited_for = kNoNode;
    bool elsewhere = false;
  };

  // Until a node's turn comes, its id holds the sum of its prerequisites' ids. Sums do not depend
  // on the order of the edges.
  void identify() {
    Occurrences occurrences;
    for (const Node node : topology_.order()) {
      JobId& id = nodes_[node].id;
      if (!graph_.is_group(node)) {
        const Graph::Storage::Facts& facts = storage_.facts[node];
        Hasher hasher;
        hasher.add(facts.content).add(directory_names_[facts.directory]).add(id);
        id = hasher.add(occurrences.next(hasher.id())).id();
      }
      for (const Topology::Edge& edge : topology_.edges_from(node)) {
        NodeState& dependent = nodes_[edge.dependent];
        dependent.id.high += id.high;
        dependent.id.low += id.low;
        ++dependent.waiting;
      }
    }
  }

  // Linked jobs go together, to the shard that the least hash of their names chooses.
  void keep_only(Shard shard) {
    std::vector<Node> leader(nodes_.size());
    std::iota(leader.begin(), leader.end(), 0);
    const auto find = [&](Node node) {
      while (leader[node] != node) node = leader[node] = leader[leader[node]];
      return node;
    };
    const auto key = [&](Node node) {
      return graph_.is_group(node) ? ~std::uint64_t{0} : hash_bytes(graph_.name(node));
    };
    for (const Topology::Edge& edge : storage_.edges) {
      Node one = find(edge.prerequisite);
      Node other = find(edge.dependent);
      if (key(other) < key(one)) std::swap(one, other);
      leader[other] = one;
    }
    for (Node node = 0; node < nodes_.size(); ++node) {
      nodes_[node].elsewhere = key(find(node)) % shard.count + 1 != shard.number;
    }
  }

  void rank() {
    for (auto node = topology_.order().rbegin(); node != topology_.order().rend(); ++node) {
      NodeState& state = nodes_[*node];
      for (const Topology::Edge& edge : topology_.edges_from(*node)) {
        state.path_seconds = std::max(state.path_seconds, nodes_[edge.dependent].path_seconds);
      }
      if (graph_.is_group(*node)) continue;
      state.path_seconds += context_->history.expected_seconds(state.id, claim_of(*node));
    }
  }

  [[nodiscard]] std::uint64_t claim_of(Node node) const {
    const Graph::Storage::Facts& facts = storage_.facts[node];
    return (facts.claim ^ directory_names_[facts.directory].low) | 1;
  }

  // Its stamp still lacks the job's own inputs.
  [[nodiscard]] Record record_of(Node node) const {
    const NodeState& state = nodes_[node];
    Record record{.id = state.id, .sequence = node + 1, .stamp = state.upstream};
    record.claim = claim_of(node);
    if (state.waited_for != kNoNode) record.waited_for = graph_.name(state.waited_for);
    return record;
  }

  // All its prerequisites have ended.
  void decide(Node node) {
    const NodeState& state = nodes_[node];
    if (graph_.is_group(node)) {
      settle(node, state.upstream, state.culprit, state.waited_for);
      return;
    }
    if (state.culprit != kNoNode) {
      skip(node);
      return;
    }
    const History::Entry* result = context_->history.result(state.id);
    if (result != nullptr && History::stands(*result, graph_.job(node), state.upstream)) {
      const bool succeeded = result->state == State::kSucceeded;
      ++(succeeded ? context_->progress.reused : context_->progress.failed);
      settle(node, execution_mark(state.id, result->start), succeeded ? kNoNode : node, node);
      return;
    }
    context_->ready.push(node + 1, state.path_seconds,
                         storage_.demands[storage_.facts[node].demand]);
  }

  void skip(Node node) {
    const NodeState& state = nodes_[node];
    Record record = record_of(node);
    record.state = State::kSkipped;
    record.name = graph_.name(node);
    record.values = graph_.job(node).values;
    record.ending.problem = "needs '" + std::string(graph_.name(state.culprit)) + "', which failed";
    ++context_->progress.skipped;
    context_->on_skipped(record);
    settle(node, state.upstream + 1, state.culprit, state.waited_for);
  }

  void settle(Node node, std::uint64_t mark, Node culprit, Node last_to_run) {
    for (const Topology::Edge& edge : topology_.edges_from(node)) {
      NodeState& dependent = nodes_[edge.dependent];
      dependent.upstream += mark;
      if (last_to_run != kNoNode) dependent.waited_for = last_to_run;
      if (edge.must_succeed != 0 && culprit != kNoNode) dependent.culprit = culprit;
      if (--dependent.waiting == 0) unblocked_.push_back(Node{edge.dependent});
    }
  }

  const Graph& graph_;
  const Graph::Storage& storage_;
  Topology topology_;
  std::vector<NodeState> nodes_;
  std::vector<JobId> directory_names_;
  std::optional<PlanContext> context_;
  std::vector<Node> unblocked_;
  std::size_t undecided_ = 0;
};

}  // namespace

std::unique_ptr<Plan> plan_graph(const Graph& graph, const Options& options) {
  return std::make_unique<GraphPlan>(graph, options);
}

}  // namespace weft::batch
