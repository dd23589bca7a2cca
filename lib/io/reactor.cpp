#include "io/reactor.hpp"

// GCC cannot tell this table's two kinds of node apart.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#include <oneapi/tbb/concurrent_unordered_map.h>
#pragma GCC diagnostic pop

#include <functional>
#include <memory>
#include <system_error>
#include <weft/detail/task/task_state.hpp>

#include "sched/poller.hpp"

namespace weft::detail {
namespace {

/// Passes each event to its descriptor's watchpoint, which it finds without a lock.
class Reactor final : public Poller::Client {
 public:
  explicit Reactor(const Poller& poller) : epoll_(poller.io_set()) {}

  Watchpoint& at(int descriptor) {
    if (const auto known = table_.find(descriptor); known != table_.end()) return *known->second;
    return *table_.emplace(descriptor, std::make_unique<Watchpoint>(epoll_, descriptor))
                .first->second;
  }

  void handle(std::span<const epoll_event> events) noexcept override {
    for (const epoll_event& event : events) {
      const std::uint64_t token = event.data.u64;
      table_.find(Watchpoint::descriptor_of(token))->second->handle(token, event.events);
    }
  }

 private:
  using Owner = std::unique_ptr<Watchpoint>;

  int epoll_;
  // With the standard allocator, which the sanitizers understand.
  tbb::concurrent_unordered_map<int, Owner, std::hash<int>, std::equal_to<>,
                                std::allocator<std::pair<const int, Owner>>>
      table_;
};

}  // namespace

Watchpoint& watchpoint_of(Scheduler& scheduler, int descriptor) {
  if (descriptor < 0) {
    throw std::system_error(EBADF, std::generic_category(), "weft: the descriptor is negative");
  }
  return scheduler.poller().client<Reactor>().at(descriptor);
}

bool ReadyWait::enlist(TaskState& task) noexcept {
  task_ = &task;
  try {
    watchpoint_ = wanted_.attached != nullptr ? wanted_.attached
                                              : &watchpoint_of(*task.scheduler, wanted_.descriptor);
    return watchpoint_->add(*this);
  } catch (...) {
    failure = Failure::current();
    return false;
  }
}

Blocker ReadyWait::blocker() const noexcept {
  return {.what = wanted_.direction == Direction::kRead ? "input" : "room to write",
          .descriptor = watchpoint_->descriptor(),
          .over = !watchpoint_->lists(*this)};
}

bool ReadyWait::interrupt(const Failure& reason) noexcept {
  if (!watchpoint_->remove(*this)) return false;
  failure = reason;
  task_->wake();
  return true;
}

}  // namespace weft::detail
