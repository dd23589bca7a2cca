// A future's list: two threads add nodes and may remove them, while others sweep and complete it.

#include <array>
#include <weft/detail/task/callback_list.hpp>

#include "model/checks.hpp"

namespace weft::model {
namespace {

struct ListNode {
  /// A pointer whose races are seen.
  struct Link {
    Link& operator=(ListNode* node) {
      bits.write(reinterpret_cast<std::uintptr_t>(node));
      return *this;
    }
    operator ListNode*() const { return reinterpret_cast<ListNode*>(bits.read()); }

    Plain bits;
  };

  Link next;
  Plain payload;
  bool withdrawn = false;
  bool gone = false;
  bool refused = false;   // Its own thread delivers it.
  unsigned added_at = 0;  // Counts from 1.
};

class Listening final : public Model {
  using List = detail::CallbackList<ListNode>;

 public:
  explicit Listening(bool ordered) : order_(ordered ? List::Order::kKept : List::Order::kAny) {}

  void run(unsigned thread) override {
    if (thread < 2) {
      add(nodes_[2 * thread]);
      add(nodes_[2 * thread + 1]);
      if (list_.done()) require(result_.read() == 1, "done() shows the result");
    } else if (thread == 2) {
      for (unsigned steps = choose(12); steps > 0; --steps) yield();
      result_.write(1);
      list_.complete([this](ListNode& node) { deliver(node); }, [] { return 0; });
    } else {
      for (unsigned sweeps = choose(3); sweeps > 0; --sweeps) sweep();
    }
  }

  void verify() override {
    for (const ListNode& node : nodes_) require(node.gone, "each node is delivered or removed");
    ListNode late;
    require(!list_.add(late, order_), "a list that is done ends closed");
  }

 private:
  void add(ListNode& node) {
    node.payload.write(1);
    const bool added = list_.add(node, order_);
    node.added_at = ++additions_;
    node.refused = !added;
    if (!added) return deliver(node, order_ == List::Order::kKept);
    if (choose(4) != 0) return;
    node.withdrawn = true;
    sweep();
  }

  void sweep() {
    const auto remove = [](ListNode& node) {
      if (node.withdrawn) retire(node);
      return node.withdrawn;
    };
    list_.sweep(remove, [this](ListNode& node) { deliver(node); });
  }

  void deliver(ListNode& node, bool in_order = true) {
    yield();
    require(result_.read() == 1, "a node is delivered after the result");
    retire(node);
    if (!in_order) return;
    for (const ListNode& other : nodes_) {
      const bool earlier = other.added_at != 0 && other.added_at < node.added_at;
      require(!earlier || other.gone || other.refused, "nodes are delivered in order");
    }
  }

  /// Writes all of the node, as freeing it would.
  static void retire(ListNode& node) {
    require(!std::exchange(node.gone, true), "a node leaves once");
    node.payload.increment();
    node.next = nullptr;
  }

  const List::Order order_;
  List list_;
  Plain result_;
  std::array<ListNode, 4> nodes_;
  unsigned additions_ = 0;
};

}  // namespace

std::vector<Check> callback_list_checks() {
  return {Check::of<Listening, false>("EachWaiterIsToldOnce", 30'000),
          Check::of<Listening, true>("CallbacksAreDeliveredInOrder", 30'000)};
}

}  // namespace weft::model
