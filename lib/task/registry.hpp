#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>
#include <weft/detail/sched/spin_lock.hpp>
#include <weft/executor.hpp>

#include "sched/essential_allocator.hpp"

namespace weft::detail {

/// The unfinished tasks that one worker, or one loop, has started, oldest first.
class alignas(kCacheLine) TaskShard : public Pinned {
 public:
  /// False if the executor has shut down. `stride` is the number of shards.
  [[nodiscard]] bool add(TaskState& task, unsigned stride) noexcept {
    const std::lock_guard guard(lock_);
    if (task.name_ == 0) task.name_ = next_number_ << 1 | 1;
    next_number_ += stride;
    task.serial_ = ++last_serial_;
    if (closed_) return false;
    task.shard_ = this;
    task.newer = &ends_;
    task.older = std::exchange(ends_.older, &task);
    task.older->newer = &task;
    return true;
  }

  void remove(TaskState& task) noexcept {
    const std::lock_guard guard(lock_);
    task.older->newer = task.newer;
    task.newer->older = task.older;
  }

 private:
  friend class Registry;

  SpinLock lock_;
  bool closed_ = false;
  std::uint16_t last_serial_ = 0;
  std::uintptr_t next_number_ = 0;
  TaskLink ends_{&ends_, &ends_};
};

/// What makes a scheduler an executor: its tasks, the loops that ride it, its exception handler.
class Registry final : public Scheduler::Tenant {
 public:
  using Handler = std::function<void(const ExceptionReport&)>;

  explicit Registry(Scheduler& scheduler);

  [[nodiscard]] bool add(TaskState& task) noexcept {
    const WorkerQueues* const worker = thread_state.worker;
    const bool own = worker != nullptr && thread_state.scheduler == task.scheduler;
    return shards_[own ? worker->lane : 0].add(task, shard_count_);
  }

  [[nodiscard]] EssentialVector<Ref<FutureState>> unfinished_tasks();

  /// False if the executor has shut down.
  [[nodiscard]] bool add_rider(Scheduler& loop);
  void remove_rider(Scheduler& loop) noexcept;
  /// Oldest first, so that a simulation shuts them down in the same order each time.
  [[nodiscard]] EssentialVector<SchedulerRef> riders();

  /// Refuses all later tasks and riders, if there are none now.
  [[nodiscard]] bool try_close() noexcept;

  [[nodiscard]] std::shared_ptr<const Handler> handler() noexcept;
  void set_handler(Handler handler);

  /// The executor that this one rides, if any.
  SchedulerRef host;

  /// See shutdown.hpp. It is made with the executor, since a destructor cannot report a failure.
  Ref<FutureState> shutdown;

 private:
  const unsigned shard_count_;
  std::vector<TaskShard> shards_;

  std::optional<std::list<SchedulerRef>::iterator> place_among_riders_;  // Under the host's mutex.

  std::mutex mutex_;  // For what follows. Taken before any shard's lock.
  bool closed_ = false;
  std::list<SchedulerRef> riders_;
  std::shared_ptr<const Handler> handler_;
};

[[nodiscard]] inline Registry& registry_of(const Scheduler& scheduler) noexcept {
  return static_cast<Registry&>(*scheduler.tenant);
}

/// Makes a scheduler with its registry.
template <class Kind, class... Args>
[[nodiscard]] SchedulerRef make_executor(Args&&... args) {
  auto scheduler = std::make_unique<Kind>(std::forward<Args>(args)...);
  scheduler->tenant = std::make_unique<Registry>(*scheduler);
  return scheduler.release()->adopt_reference();
}

}  // namespace weft::detail
