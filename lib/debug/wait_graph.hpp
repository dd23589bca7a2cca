#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>
#include <weft/detail/task/task_state.hpp>
#include <weft/dump.hpp>

namespace weft::detail {

/// Keeps a task from beginning a turn, for a scope.
class TaskPin : public Pinned {
 public:
  explicit TaskPin(TaskState& task) noexcept : task_(task), parked_(task.word().pin()) {}
  ~TaskPin() { task_.unpin(); }

  /// If so, its wait and its frames may be read.
  [[nodiscard]] bool parked() const noexcept { return parked_; }

 private:
  TaskState& task_;
  bool parked_;
};

/// Who waits for whom. An edge means that its start cannot go on before its end has, so a cycle is
/// a deadlock. Futures, locks and groups are nodes too, which keeps the edges few when many tasks
/// wait for one thing that waits for many.
class WaitGraph {
 public:
  using Node = std::size_t;

  /// The tasks become the first nodes, in order.
  explicit WaitGraph(FutureList tasks);

  [[nodiscard]] TaskState& task(Node node) const noexcept {
    return *nodes_[node].future->as_task();
  }

  /// Records the wait of a pinned task, and gives the node that it waits for, if that is one.
  std::optional<Node> add_wait(Node waiter, const Wait& wait, const Blocker& blocker);

  /// After the last `add_wait`: adds what the futures and locks wait for in turn.
  void complete();

  [[nodiscard]] static std::size_t id(Node node) noexcept { return node + 1; }

  /// The node, and the first few that it waits for unless it is a task.
  [[nodiscard]] std::string describe(Node node) const;

  /// Each cycle is checked again with all its tasks pinned, since the edges were not read at once.
  [[nodiscard]] std::vector<Cycle> deadlocks() const;

 private:
  struct Entry {
    const char* what = "a future";
    Ref<FutureState> future;  // Null for an object. It keeps the address from being used again.
    const void* object = nullptr;
    Identity holder = kNobody;
    bool guard_moved = false;
    std::vector<Node> awaited = {};
  };

  Node node_of(Ref<FutureState> future);
  Node add_object(const Wait& wait, const Blocker& blocker);
  void add_edges(Node from, FutureList awaited);

  [[nodiscard]] bool is_task(Node node) const noexcept;
  [[nodiscard]] std::string label(Node node) const;
  [[nodiscard]] std::vector<std::vector<Node>> disjoint_cycles() const;
  [[nodiscard]] bool still_stands(const std::vector<Node>& cycle) const;
  [[nodiscard]] bool still_waits(Node waiter, Node awaited, Node beyond) const;

  std::size_t task_count_;
  std::vector<Entry> nodes_;
  std::unordered_map<const FutureState*, Node> futures_;
  std::unordered_map<const void*, Node> objects_;
  std::unordered_map<Identity, Node> holders_;
};

}  // namespace weft::detail
