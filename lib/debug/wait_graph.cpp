#include "debug/wait_graph.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <deque>

#include "debug/quote.hpp"

namespace weft::detail {

WaitGraph::WaitGraph(FutureList tasks) : task_count_(tasks.size()) {
  nodes_.reserve(tasks.size());
  futures_.reserve(tasks.size());
  for (Ref<FutureState>& future : tasks) {
    const Node node = node_of(std::move(future));
    holders_.emplace(task(node).identity(), node);
  }
}

WaitGraph::Node WaitGraph::node_of(Ref<FutureState> future) {
  const auto [place, fresh] = futures_.try_emplace(future.get(), nodes_.size());
  if (fresh) nodes_.push_back({.future = std::move(future)});
  return place->second;
}

std::optional<WaitGraph::Node> WaitGraph::add_wait(Node waiter, const Wait& wait,
                                                   const Blocker& blocker) {
  if (blocker.future == nullptr && blocker.object == nullptr) return std::nullopt;
  const Node awaited = blocker.future != nullptr ? node_of(Ref<FutureState>::share(blocker.future))
                                                 : add_object(wait, blocker);
  nodes_[waiter].awaited.push_back(awaited);
  return awaited;
}

WaitGraph::Node WaitGraph::add_object(const Wait& wait, const Blocker& blocker) {
  const auto [place, fresh] = objects_.try_emplace(blocker.object, nodes_.size());
  const Node node = place->second;
  if (!fresh) return node;
  nodes_.push_back({.what = blocker.what,
                    .future = {},
                    .object = blocker.object,
                    .holder = blocker.holder,
                    .guard_moved = blocker.guard_moved});
  FutureList awaited;
  wait.list_awaited(awaited);
  add_edges(node, std::move(awaited));
  return node;
}

void WaitGraph::add_edges(Node from, FutureList awaited) {
  for (Ref<FutureState>& future : awaited) {
    if (future->done()) continue;
    const Node to = node_of(std::move(future));
    nodes_[from].awaited.push_back(to);
  }
}

void WaitGraph::complete() {
  for (Node node = task_count_; node < nodes_.size(); ++node) {
    if (const auto holder = holders_.find(nodes_[node].holder); holder != holders_.end()) {
      nodes_[node].awaited.push_back(holder->second);
    }
    if (!nodes_[node].future) continue;
    FutureList awaited;
    if (const char* const what = nodes_[node].future->list_awaited(awaited)) {
      nodes_[node].what = what;
    }
    add_edges(node, std::move(awaited));
  }
}

bool WaitGraph::is_task(Node node) const noexcept {
  return nodes_[node].future && nodes_[node].future->as_task() != nullptr;
}

std::string WaitGraph::label(Node node) const {
  if (!is_task(node)) return absl::StrCat(nodes_[node].what, " #", id(node));
  return absl::StrCat("task #", id(node), " ", quote(task(node).name()),
                      node < task_count_ ? "" : " (not in this dump)");
}

std::string WaitGraph::describe(Node node) const {
  constexpr std::size_t kMostNamed = 3;
  std::string text = label(node);
  if (is_task(node)) return text;
  const Entry& entry = nodes_[node];
  const bool held = entry.holder != kNobody;
  if (held && entry.awaited.empty()) {
    return text + ", held by a task that has ended or is elsewhere";
  }
  const char* const link = !held               ? " of "
                           : entry.guard_moved ? ", held by a moved guard of "
                                               : ", held by ";
  for (std::size_t i = 0; i < std::min(entry.awaited.size(), kMostNamed); ++i) {
    absl::StrAppend(&text, i == 0 ? link : ", ", label(entry.awaited[i]));
  }
  if (entry.awaited.size() > kMostNamed) {
    absl::StrAppend(&text, " and ", entry.awaited.size() - kMostNamed, " more");
  }
  return text;
}

std::vector<Cycle> WaitGraph::deadlocks() const {
  std::vector<Cycle> confirmed;
  for (const std::vector<Node>& nodes : disjoint_cycles()) {
    if (!still_stands(nodes)) continue;
    Cycle& cycle = confirmed.emplace_back();
    for (const Node node : nodes) cycle.push_back({id(node), label(node)});
  }
  return confirmed;
}

// A depth-first search that takes each cycle off its path as it finds it, and so is linear.
std::vector<std::vector<WaitGraph::Node>> WaitGraph::disjoint_cycles() const {
  enum class Mark : std::uint8_t { kNew, kOnPath, kLeft };
  std::vector<Mark> marks(nodes_.size(), Mark::kNew);
  std::vector<std::size_t> edges_taken(nodes_.size(), 0);
  std::vector<Node> path;
  std::vector<std::vector<Node>> cycles;
  const auto leave = [&] {
    const Node node = path.back();
    path.pop_back();
    marks[node] = Mark::kLeft;
    return node;
  };
  const auto visit = [&](Node node) {
    if (nodes_[node].guard_moved) return;  // Another task may be about to release it.
    if (marks[node] == Mark::kNew) {
      marks[node] = Mark::kOnPath;
      path.push_back(node);
    } else if (marks[node] == Mark::kOnPath) {
      std::vector<Node>& cycle = cycles.emplace_back();
      while (marks[node] == Mark::kOnPath) cycle.push_back(leave());
      std::ranges::reverse(cycle);
      std::ranges::rotate(cycle, std::ranges::min_element(cycle));  // To begin with a task.
    }
  };
  for (Node root = 0; root < task_count_; ++root) {
    for (visit(root); !path.empty();) {
      const std::vector<Node>& awaited = nodes_[path.back()].awaited;
      if (std::size_t& taken = edges_taken[path.back()]; taken < awaited.size()) {
        visit(awaited[taken++]);
      } else {
        leave();
      }
    }
  }
  return cycles;
}

bool WaitGraph::still_stands(const std::vector<Node>& cycle) const {
  std::deque<TaskPin> pins;
  for (const Node node : cycle) {
    if (is_task(node) && !pins.emplace_back(task(node)).parked()) return false;
  }
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const auto at = [&](std::size_t ahead) { return cycle[(i + ahead) % cycle.size()]; };
    const Ref<FutureState>& future = nodes_[at(0)].future;
    if (future && future->done()) return false;
    if (is_task(at(0)) && !still_waits(at(0), at(1), at(2))) return false;
  }
  return true;
}

bool WaitGraph::still_waits(Node waiter, Node awaited, Node beyond) const {
  const Wait& wait = task(waiter).wait();
  const Blocker blocker = wait.blocker();
  const Entry& entry = nodes_[awaited];
  if (blocker.over) return false;
  if (entry.future) return blocker.future == entry.future.get();
  if (blocker.object != entry.object) return false;
  if (entry.holder != kNobody) return blocker.holder == entry.holder && !blocker.guard_moved;
  FutureList members;
  wait.list_awaited(members);
  return std::ranges::find(members, nodes_[beyond].future) != members.end();
}

}  // namespace weft::detail
