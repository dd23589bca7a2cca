#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <map>
#include <span>
#include <vector>
#include <weft/batch/graph.hpp>
#include <weft/batch/record.hpp>

#include "batch/job_store.hpp"
#include "batch/packed_job.hpp"

namespace weft::batch {

using Node = Graph::Node;

/// Numbers the distinct values of something that most jobs share.
template <class T>
class Distinct {
 public:
  std::uint32_t number(const T& value) {
    const auto [entry, added] = numbers_.try_emplace(value, values_.size());
    if (added) values_.push_back(&entry->first);
    return entry->second;
  }
  const T& operator[](std::size_t number) const { return *values_[number]; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }

 private:
  std::map<T, std::uint32_t> numbers_;
  std::vector<const T*> values_;
};

struct Graph::Storage {
  /// What planning needs to know of a job without unpacking it.
  struct Facts {
    JobId content;
    std::uint64_t claim = 0;  // 0 for a group.
    std::uint32_t demand = 0;
    std::uint32_t directory = 0;
  };

  struct Edge {
    Node prerequisite;
    Node dependent : 31;
    Node must_succeed : 1;
  };

  /// The set of names holds no second copy of them, only enough of a hash to seldom look one up.
  struct Named {
    std::uint32_t hash;
    Node node;
  };
  struct Name {
    explicit Name(std::string_view name)
        : hash(static_cast<std::uint32_t>(std::hash<std::string_view>{}(name))), text(name) {}
    Name(std::uint32_t its_hash, std::string_view name) : hash(its_hash), text(name) {}
    std::uint32_t hash;
    std::string_view text;
  };
  struct ByName {
    using is_transparent = void;
    const JobStore* jobs;

    std::size_t operator()(const auto& key) const { return key.hash * std::size_t{0x100000001}; }
    bool operator()(Named left, Named right) const { return left.node == right.node; }
    bool operator()(Named left, const Name& right) const {
      return left.hash == right.hash && jobs->name(left.node) == right.text;
    }
  };

  JobStore jobs;
  std::deque<Facts> facts;
  std::deque<Edge> edges;
  Distinct<Demand> demands;
  Distinct<std::string> directories;
  absl::flat_hash_map<Node, decltype(Job::coroutine)> coroutines;
  absl::flat_hash_set<Named, ByName, ByName> names{0, ByName{&jobs}, ByName{&jobs}};
  absl::flat_hash_map<std::uint64_t, Node> writers;  // By the hash of an output's path.
  std::string working_directory;
  Packed scratch;
};

/// A graph's edges arranged for walking forwards.
class Topology {
 public:
  using Edge = Graph::Storage::Edge;

  /// Throws: Error that shows a cycle.
  explicit Topology(const Graph& graph);

  /// Every node, each after all its prerequisites.
  [[nodiscard]] const std::vector<Node>& order() const { return order_; }
  [[nodiscard]] std::span<const Edge> edges_from(Node node) const {
    return std::span(edges_).subspan(first_edge_[node], first_edge_[node + 1] - first_edge_[node]);
  }

 private:
  std::vector<std::uint32_t> first_edge_;
  std::vector<Edge> edges_;
  std::vector<Node> order_;
};

/// Throws: Error that names the first job whose demand `options` can never meet.
void check_demands(const Graph& graph, const Options& options);

}  // namespace weft::batch
