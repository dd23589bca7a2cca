// A cancel goes from a task to the future that it awaits, and from a gather to its children, depth
// first, as asyncio's recursion does. The path is kept here and not on the native stack. Each
// future on it is held still, and keeps the ones below it alive.

#include "task/cancel_walk.hpp"

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "task/future_set.hpp"

namespace weft::detail {
namespace {

using OnCancel = FutureState::OnCancel;

class CancelWalk {
 public:
  /// A task in `reached` has had this request already.
  CancelWalk(const Failure& reason, FutureSet* reached) noexcept
      : reason_(reason), reached_(reached) {}

  bool from(CancelScope root) noexcept {
    descend(root);
    for (;;) {
      CancelScope& scope = path_.back();
      if (FutureState* const below = scope.owner->next_to_cancel(scope)) {
        visit(*below);
        continue;
      }
      scope.owner->walker.store(0, kRelaxed);
      const bool accepted = scope.owner->end_cancel(reason_, scope.accepted);
      path_.pop_back();
      if (path_.empty()) return accepted;
      path_.back().accepted |= accepted;
    }
  }

 private:
  void visit(FutureState& future) noexcept {
    if (is_on_path(future)) return break_cycle(future);
    if (reached_ != nullptr && future.as_task() != nullptr && !reached_->insert(&future).second) {
      path_.back().accepted |= !future.done();
      return;
    }
    CancelScope scope{.owner = &future};
    const OnCancel answer = future.begin_cancel(reason_, scope);
    path_.back().accepted |= answer == OnCancel::kAccepted;
    if (answer == OnCancel::kDescend) descend(scope);
  }

  void descend(CancelScope scope) noexcept {
    scope.owner->walker.store(id(), kRelaxed);
    path_.push_back(scope);
  }

  [[nodiscard]] bool is_on_path(const FutureState& future) const noexcept {
    return future.walker.load(kRelaxed) == id() &&
           std::ranges::find(path_, &future, &CancelScope::owner) != path_.end();
  }

  /// The path from `first` on is a ring, in which nobody would ever wake. One link must go: for
  /// choice that from a task to a task. Never that from a task to its own gather, whose other
  /// children may be using the task's locals.
  void break_cycle(FutureState& first) noexcept {
    path_.back().accepted = true;  // `first` has had the request.
    const auto cut_a_link = [&](auto cut) {
      FutureState* awaited = &first;
      for (auto scope = path_.rbegin();; ++scope) {
        if (cut(*scope->owner, *awaited)) return scope->accepted = true;
        awaited = scope->owner;
        if (awaited == &first) return false;
      }
    };
    const bool cut = cut_a_link([&](FutureState& waiter, FutureState& awaited) {
      TaskState* const task = waiter.as_task();
      // A gather that the walk met before this task is not the task's own.
      if (task == nullptr || (awaited.as_task() == nullptr && &awaited != &first)) return false;
      if (!awaited.evict(*task)) return false;
      task->wait().failure = reason_;
      task->wake();
      return true;
    });
    if (cut) return;
    cut_a_link(
        [](FutureState& waiter, FutureState& awaited) { return waiter.stop_awaiting(awaited); });
  }

  [[nodiscard]] std::uint32_t id() const noexcept {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(this)) | 1;
  }

  const Failure& reason_;
  FutureSet* reached_;
  absl::InlinedVector<CancelScope, 16, EssentialAllocator<CancelScope>> path_;
};

bool cancel_from(FutureState& future, const Failure& reason, FutureSet* reached) noexcept {
  CancelScope root{.owner = &future};
  const OnCancel answer = future.begin_cancel(reason, root);
  if (answer != OnCancel::kDescend) return answer == OnCancel::kAccepted;
  return CancelWalk(reason, reached).from(root);
}

}  // namespace

bool FutureState::cancel(const Failure& reason) noexcept {
  return cancel_from(*this, reason, nullptr);
}

bool cancel_below(CancelScope root, const Failure& reason) noexcept {
  return CancelWalk(reason, nullptr).from(root);
}

void cancel_together(std::span<const Ref<FutureState>> tasks) noexcept {
  FutureSet reached;
  for (const auto& task : tasks) task->as_task()->word().pin();
  for (const auto& task : tasks) {
    if (reached.insert(task.get()).second) cancel_from(*task, Failure::cancellation(), &reached);
  }
  for (const auto& task : tasks) task->as_task()->unpin();
}

}  // namespace weft::detail
