#include "io/reactor.hpp"

#include <fcntl.h>

#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <mutex>
#include <system_error>
#include <weft/detail/task/task_state.hpp>

#include "sched/poller.hpp"
#include "sched/system_call.hpp"

namespace weft::detail {
namespace {

/// Passes each event to its descriptor's watchpoint, which it finds without a lock.
class Reactor final : public Poller::Client {
 public:
  explicit Reactor(const Poller& poller) : epoll_(poller.io_set()) {}

  ~Reactor() override {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::unique_ptr<Slot[]> slots(rows_[row].load(kRelaxed));
      for (std::size_t i = 0; slots && i < length_of(row); ++i) delete slots[i].load(kRelaxed);
    }
  }

  Watchpoint& at(int descriptor) {
    if (Watchpoint* const known = find(descriptor)) return *known;
    // Or a wild number would make a huge row.
    checked(fcntl(descriptor, F_GETFD), "weft: cannot wait for a descriptor");
    const auto [row, column] = place_of(descriptor);
    const std::lock_guard guard(mutex_);
    if (rows_[row] == nullptr) rows_[row] = new Slot[length_of(row)];
    Slot& slot = rows_[row][column];
    if (slot == nullptr) slot = new Watchpoint(epoll_, descriptor);
    return *slot;
  }

  void handle(std::span<const epoll_event> events) noexcept override {
    for (const epoll_event& event : events) {
      const std::uint64_t token = event.data.u64;
      find(Watchpoint::descriptor_of(token))->handle(token, event.events);
    }
  }

 private:
  using Slot = std::atomic<Watchpoint*>;

  static std::size_t length_of(std::size_t row) noexcept { return std::size_t{1} << row; }

  static std::pair<std::size_t, std::size_t> place_of(int descriptor) noexcept {
    const std::size_t number = static_cast<std::size_t>(descriptor) + 1;
    return {std::bit_width(number) - 1, number - std::bit_floor(number)};
  }

  [[nodiscard]] Watchpoint* find(int descriptor) const noexcept {
    const auto [row, column] = place_of(descriptor);
    const Slot* const slots = rows_[row].load(kAcquire);
    return slots != nullptr ? slots[column].load(kAcquire) : nullptr;
  }

  int epoll_;
  // Each row is twice as long as the last, so nothing ever moves. oneTBB's tables would make every
  // program load libtbb, which takes a millisecond.
  std::array<std::atomic<Slot*>, 32> rows_{};
  std::mutex mutex_;  // For adding.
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
