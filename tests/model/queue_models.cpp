// A worker's queues: one owner and some thieves, on a ring of two slots whose positions wrap.

#include <array>
#include <cstdlib>
#include <weft/detail/sched/fork_deque.hpp>
#include <weft/detail/sched/ready_queue.hpp>

#include "model/checks.hpp"

namespace weft::model {
namespace {

using detail::ForkDeque;
using detail::Position;
using detail::ReadyQueue;

unsigned ring_growths = 0;

template <class Queue>
class Stealing final : public Model {
 public:
  Stealing() { ring_growths = 0; }

  void run(unsigned thread) override {
    if (thread == 0) return own();
    if (thread > thieves_) return;
    for (Plain& attempt : attempts_[thread]) {
      attempt.write(1);
      steal(attempt);
    }
  }

  void verify() override {
    for (const Item& item : items_) require(item.runs.read() == 2, "each job runs once");
  }

 private:
  struct Item : detail::Job {
    Item() : Job(nullptr) {}

    Plain runs;  // 1 once it is pushed, and 2 once it has run.
    Position position = 0;
    const Plain* theft = nullptr;
  };

  void own() {
    for (Item& item : items_) {
      item.runs.write(1);
      item.position = queue_.tail();
      queue_.push(item);
      check_reuse(item.position);
      while (choose(pop_odds_) == 0 && pop()) {
      }
    }
    while (pop()) {
    }
  }

  /// Relacy never lets a load see a later store, so this asks for the ordering that rules it out.
  void check_reuse(Position filled) {
    for (const Item& item : items_) {
      const bool reused = detail::distance(item.position, filled) >= kCapacity << ring_growths;
      if (item.theft != nullptr && reused) item.theft->read();
    }
  }

  bool pop() {
    detail::Job* const job = queue_.pop();
    if (job != nullptr) take(job, nullptr);
    return job != nullptr;
  }

  void steal(const Plain& attempt) {
    if constexpr (std::is_same_v<Queue, ForkDeque>) {
      if (detail::Job* const job = queue_.steal()) take(job, &attempt);
    } else {
      std::array<detail::Job*, 2> loot{};
      const auto overtaken = static_cast<ReadyQueue::IfOvertaken>(choose(2) == 0);
      for (detail::Job* const job : queue_.steal_half(loot, overtaken)) take(job, &attempt);
    }
  }

  void take(detail::Job* job, const Plain* theft) {
    require(job != nullptr, "a slot that is won holds a job");
    auto& item = static_cast<Item&>(*job);
    require(item.runs.read() == 1, "each job runs once");
    item.runs.write(2);
    item.theft = theft;
  }

  static constexpr int kCapacity = 2;

  const unsigned thieves_ = 1 + choose(3);
  const unsigned pop_odds_ = 2 + choose(6);
  Queue queue_{kCapacity, Position{0} - choose(4)};
  std::array<Item, 6> items_;
  std::array<std::array<Plain, 3>, kThreads> attempts_;
};

}  // namespace

std::vector<Check> queue_checks() {
  return {Check::of<Stealing<ForkDeque>>("AForkIsTakenOnce", 30'000),
          Check::of<Stealing<ReadyQueue>>("AReadyJobIsTakenOnce", 30'000)};
}

}  // namespace weft::model

// What a ring needs of the library.
namespace weft::detail {

void* allocate_slowly(std::size_t size) noexcept { return std::malloc(size); }
void throw_bad_alloc() { throw std::bad_alloc(); }
void deallocate_slowly(void* block, std::size_t /*size*/) noexcept { std::free(block); }

void* allocate_essential(std::size_t size) noexcept {
  ++model::ring_growths;
  return std::malloc(size);
}

}  // namespace weft::detail
