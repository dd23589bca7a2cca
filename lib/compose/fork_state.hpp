#pragma once

#include <weft/detail/compose/fork.hpp>
#include <weft/detail/task/future_wait.hpp>

namespace weft::detail {

/// A Fork's gather, with the wait of its parent. The values are in the parent's frame.
class ForkPlan::Join final : public WithSlot<void, GatherState> {
 public:
  Join(GatherMode mode, std::size_t forked, const FutureState* origin = nullptr,
       GatherState* trunk = nullptr) noexcept
      : WithSlot(mode, forked, trunk), origin_(static_cast<const Join*>(origin)) {}

  /// Hands `count` unstarted children to a new branch, which lasts until they have ended.
  [[nodiscard]] Join& branch_off(GatherMode mode, std::size_t count) noexcept {
    Join& branch = *new (Essential{}) Join(mode, count, this, &trunk());
    adopt(Ref<FutureState>::adopt(&branch));
    release_holds(count);
    branch.release_holds(1);
    return branch;
  }

  /// Whether a gather further up is stopping, and the cancel is still on its way here. It passes
  /// from worker to worker as each one leaves its native stack.
  [[nodiscard]] bool expects_cancel() const noexcept {
    constexpr int kFarthest = 64;
    const Join* above = origin_;
    for (int steps = 0; above != nullptr && steps < kFarthest; ++steps, above = above->origin_) {
      if (above->stopping()) return !stopping();
    }
    return false;
  }

  bool stop_awaiting(FutureState& /*writes to the parent's frame*/) noexcept override {
    return false;
  }

  struct ParentWait final : FutureWait {
    explicit ParentWait(Join& join) noexcept : FutureWait(join) {}
    using Wait::suspend;
  } parent{*this};

 private:
  void collect(const Child* /*first*/) override {}

  const Join* origin_;  // It cannot end before this one.
};

}  // namespace weft::detail
