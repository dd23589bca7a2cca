#include <mutex>
#include <weft/detail/compose/parallel_region.hpp>
#include <weft/detail/task/task_state.hpp>

#include "sched/worker.hpp"

namespace weft::detail {
namespace {

class RegionScope : public Pinned {
 public:
  explicit RegionScope(const ParallelRegion& region) noexcept
      : worker_(static_cast<Worker&>(*thread_state.worker)),
        outer_(std::exchange(thread_state.region, &region)),
        outer_label_(worker_.region_of_parts) {
    // Inside an eager task, the deque may still hold parts of its creator's region.
    label_parts(outer_label_ == &region || worker_.parts.empty() ? &region : nullptr);
  }
  ~RegionScope() {
    label_parts(outer_label_);
    thread_state.region = outer_;
  }

 private:
  void label_parts(const ParallelRegion* region) noexcept {
    const std::lock_guard guard(worker_.region_lock);
    worker_.region_of_parts = region;
  }

  Worker& worker_;
  const ParallelRegion* outer_;
  const ParallelRegion* outer_label_;
};

}  // namespace

ParallelRegion::ParallelRegion() noexcept : strand_(running.strand) {
  // Thieves will read the strand, so it must not change any more.
  if (strand_ != nullptr) static_cast<void>(running_task());
  context_ = current_context();
}

void ParallelRegion::run(void (*body)(void*), void* argument) {
  const ParallelRegion region;
  const RegionScope scope(region);
  try {
    if (cancel_is_due(region.strand_)) region.check_in();
    body(argument);
  } catch (const CancelledError&) {
    // The request stayed pending for every part to see. This throw delivers it.
    if (region.cancelled_.load(kRelaxed)) region.strand_->task->take_due_cancel().throw_if_any();
    throw;
  }
}

void ParallelRegion::check_in() const {
  thread_state.worker->look_around();
  if (!cancel_is_due(strand_)) return;
  cancelled_.store(true, kRelaxed);
  throw CancelledError();
}

Failure ParallelRegion::run_stolen(void (*body)(void*), void* argument) const noexcept {
  Ref<Bindings> context = context_;
  const RunningScope running_scope(strand_, &context);
  const RegionScope region_scope(*this);
  try {
    body(argument);
    return {};
  } catch (...) {
    return Failure::current();
  }
}

}  // namespace weft::detail
