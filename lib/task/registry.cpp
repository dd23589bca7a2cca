#include "task/registry.hpp"

#include <algorithm>

#include "task/shutdown.hpp"

namespace weft::detail {
namespace {

/// A task stays linked for a moment after it is done.
template <class Visit>
void for_each_unfinished(TaskLink& ends, Visit visit) {
  for (TaskLink* link = ends.newer; link != &ends; link = link->newer) {
    if (auto& task = static_cast<TaskState&>(*link); !task.published()) visit(task);
  }
}

}  // namespace

Registry::Registry(Scheduler& scheduler)
    : shutdown(prepare_shutdown(scheduler)),
      shard_count_(scheduler.workers() + 1),
      shards_(shard_count_) {
  for (unsigned i = 0; i < shard_count_; ++i) shards_[i].next_number_ = i + 1;
}

EssentialVector<Ref<FutureState>> Registry::unfinished_tasks() {
  EssentialVector<Ref<FutureState>> tasks;
  for (TaskShard& shard : shards_) {
    const std::lock_guard guard(shard.lock_);
    for_each_unfinished(shard.ends_,
                        [&](TaskState& task) { tasks.push_back(Ref<FutureState>::share(&task)); });
  }
  return tasks;
}

bool Registry::add_rider(Scheduler& loop) {
  std::list<SchedulerRef> entry{loop.share()};
  const std::lock_guard guard(mutex_);
  if (closed_) return false;
  registry_of(loop).place_among_riders_ = entry.begin();
  riders_.splice(riders_.end(), entry);
  return true;
}

void Registry::remove_rider(Scheduler& loop) noexcept {
  const std::lock_guard guard(mutex_);
  if (const auto& place = registry_of(loop).place_among_riders_) riders_.erase(*place);
}

EssentialVector<SchedulerRef> Registry::riders() {
  const std::lock_guard guard(mutex_);
  return {riders_.begin(), riders_.end()};
}

bool Registry::try_close() noexcept {
  const std::lock_guard guard(mutex_);
  bool vacant = riders_.empty();
  // All locks at once, or a task in a later shard could start one in an earlier shard, and end.
  for (TaskShard& shard : shards_) {
    shard.lock_.lock();
    for_each_unfinished(shard.ends_, [&](TaskState& /*task*/) { vacant = false; });
  }
  for (TaskShard& shard : shards_) {
    shard.closed_ = vacant;
    shard.lock_.unlock();
  }
  return closed_ = vacant;
}

std::shared_ptr<const Registry::Handler> Registry::handler() noexcept {
  {
    const std::lock_guard guard(mutex_);
    if (handler_ || !host) return handler_;
  }
  return registry_of(host->scheduler).handler();
}

void Registry::set_handler(Handler handler) {
  auto shared = handler ? std::make_shared<const Handler>(std::move(handler)) : nullptr;
  const std::lock_guard guard(mutex_);
  handler_.swap(shared);
}

}  // namespace weft::detail
