#pragma once

#include <cstddef>
#include <utility>
#include <weft/detail/sched/scheduler.hpp>
#include <weft/detail/sched/spin_lock.hpp>
#include <weft/detail/task/blocker.hpp>

namespace weft::detail {

class Section;
class Waiter;
class WaiterList;

/// The state of one synchronisation primitive.
///
/// 1. Its fields, its waiter lists and their waiters' links are touched only inside a `Section`.
/// 2. A section wakes tasks after it has unlocked, as a wake may run a loop's hook, and does not
///    touch the monitor from then on. So a woken task may destroy the primitive at once.
/// 3. It lives as long as it has a user: the public object, a suspended waiter or a guard. Users
///    are counted under the lock that they take anyway, so the count costs no atomic operation.
class Monitor : public Pinned {
 public:
  virtual ~Monitor() = default;

  /// True once the public object has been destroyed.
  [[nodiscard]] bool abandoned() const noexcept { return abandoned_; }

  /// Fails every waiter, and gives up the public object's share.
  void abandon() noexcept;

  /// For a task dump: says who holds the lock, if any, that `list` waits for.
  virtual void name_holder(const WaiterList& /*list*/, Blocker& /*blocker*/) const noexcept {}

 private:
  friend Section;

  virtual void dismiss_waiters(Section& section) noexcept = 0;

  SpinLock lock_;
  bool abandoned_ = false;
  std::size_t users_ = 1;
};

/// Holds a monitor's lock for a scope, and then does what must not be done under it.
class Section : public Pinned {
 public:
  explicit Section(Monitor& monitor) noexcept : monitor_(monitor) {
    if (WorkerQueues* const worker = thread_state.worker) worker->note_shared_operation();
    monitor.lock_.lock();
  }

  [[gnu::always_inline]] ~Section() {
    monitor_.lock_.unlock();
    if (newest_woken_ != nullptr) [[unlikely]] {
      wake_all(newest_woken_);
    }
    if (last_user_) [[unlikely]] {
      delete &monitor_;
    }
  }

  void add_user() noexcept { ++monitor_.users_; }
  void drop_user() noexcept { last_user_ = --monitor_.users_ == 0; }

  /// Adds a waiter to those that are woken at the end. Gives the one before it, to link to.
  [[nodiscard]] Waiter* wake_later(Waiter& waiter) noexcept {
    return std::exchange(newest_woken_, &waiter);
  }

 private:
  static void wake_all(Waiter* newest) noexcept;

  Monitor& monitor_;
  Waiter* newest_woken_ = nullptr;
  bool last_user_ = false;
};

/// The public object's share in its monitor.
template <class State>
class MonitorOwner : public Pinned {
 public:
  template <class... Args>
  explicit MonitorOwner(Args... args) : state_(new State(std::move(args)...)) {}
  ~MonitorOwner() { state_->abandon(); }

  State& operator*() const noexcept { return *state_; }
  State* operator->() const noexcept { return state_; }

  /// Gives what `step(section)` returns under the lock.
  template <class Step>
  auto with_lock(Step step) const {
    Section section(*state_);
    return step(section);
  }

 private:
  State* state_;
};

}  // namespace weft::detail
