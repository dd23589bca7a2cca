#include <algorithm>
#include <numeric>

#include "batch/graph_storage.hpp"
#include "batch/refusal.hpp"

namespace weft::batch {
namespace {

// Each node left over by the sort waits for another that is, so walking back must enter a cycle.
[[noreturn]] void refuse_cycle(const Graph& graph, const std::vector<std::uint32_t>& waiting) {
  std::vector<Node> waits_for(graph.size());
  Node node = 0;
  for (const Topology::Edge& edge : graph.storage().edges) {
    if (waiting[edge.prerequisite] == 0) continue;
    waits_for[edge.dependent] = edge.prerequisite;
    node = edge.dependent;
  }
  for (std::size_t step = 0; step < graph.size(); ++step) node = waits_for[node];

  std::vector<Node> cycle;
  const Node start = node;
  do {
    if (!graph.is_group(node)) cycle.push_back(node);
    node = waits_for[node];
  } while (node != start);
  if (cycle.empty()) throw Error("a group waits for itself");
  std::rotate(cycle.begin(), std::min_element(cycle.begin(), cycle.end()), cycle.end());

  constexpr std::size_t kShown = 20;
  std::string path;
  for (std::size_t i = 0; i < std::min(cycle.size(), kShown); ++i) {
    path.append(graph.name(cycle[i])).append(" -> ");
  }
  if (cycle.size() > kShown) path += "(" + std::to_string(cycle.size() - kShown) + " more) -> ";
  path.append(graph.name(cycle[0]));
  refuse(graph.job(cycle[0]), "waits for itself in a cycle: " + path);
}

}  // namespace

Topology::Topology(const Graph& graph)
    : first_edge_(graph.size() + 1), edges_(graph.storage().edges.size()) {
  const auto& edges = graph.storage().edges;
  std::vector<std::uint32_t> waiting(graph.size());
  for (const Edge& edge : edges) {
    ++first_edge_[edge.prerequisite];
    ++waiting[edge.dependent];
  }
  std::partial_sum(first_edge_.begin(), first_edge_.end(), first_edge_.begin());
  for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
    edges_[--first_edge_[edge->prerequisite]] = *edge;
  }

  order_.reserve(graph.size());
  for (Node node = 0; node < graph.size(); ++node) {
    if (waiting[node] == 0) order_.push_back(node);
  }
  for (std::size_t next = 0; next < order_.size(); ++next) {
    for (const Edge& edge : edges_from(order_[next])) {
      if (--waiting[edge.dependent] == 0) order_.push_back(Node{edge.dependent});
    }
  }
  if (order_.size() < graph.size()) refuse_cycle(graph, waiting);
}

}  // namespace weft::batch
