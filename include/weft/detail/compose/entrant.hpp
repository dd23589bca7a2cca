#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <weft/detail/compose/arrival.hpp>

namespace weft::detail {

/// Lets a task's entrants take an item, a permit or bytes only if the task will get it.
///
/// 1. At most one entrant may, and none once another has succeeded or if a cancel was pending
///    before they began.
/// 2. If the task will end with that result, it must agree as well, which seals it or asks its own
///    referee. Otherwise a cancel that comes after the taking is put off.
class Referee : public Pinned {
 public:
  enum class Gifts : std::uint8_t { kRuled, kFree };

  /// For the running task. `whole` is that task if it will end with the result, and otherwise null.
  void open(TaskState* whole, Gifts gifts) noexcept;

  /// For an entrant that has succeeded without taking. False if another has been let take.
  bool bar_takers() noexcept { return rule(this); }
  [[nodiscard]] bool has_let_take(const FutureState& entrant) const noexcept {
    return ruling_.load(kRelaxed) == &entrant;
  }

  /// For the task, once all entrants have ended: the one that has taken something, if any. A
  /// `failure` that is a cancel is then out of its way.
  [[nodiscard]] Arrival spare_taker(Failure& failure) noexcept;

 private:
  friend class Entrant;

  bool rule(const void* winner) noexcept {
    const void* earlier = nullptr;
    return ruling_.compare_exchange_strong(earlier, winner, kRelaxed) || earlier == winner;
  }

  Atomic<const void*> ruling_{nullptr};  // The entrant that may take, or `this` for nobody.
  TaskState* whole_ = nullptr;
  Gifts gifts_ = Gifts::kRuled;
  Arrival taker_;
};

/// The task of something in a `race` or in `uncancellable`, which outlast it.
class Entrant : public TaskState {
 protected:
  Entrant(Scheduler& executor, const Ref<Bindings>& context, Referee& referee,
          std::size_t position) noexcept
      : TaskState(executor, context, Role::kEntrant), referee_(referee), position_(position) {}

 private:
  [[nodiscard]] bool reserve(Effect effect) noexcept final;
  void before_publication() noexcept final;

  Referee& referee_;
  std::size_t position_;
};

/// `ensure_future`, under a referee.
template <class A>
[[nodiscard]] AnyFuture enter(A& awaitable, Referee& referee, std::size_t position) {
  if constexpr (HasFuture<A>) {
    return ensure_future(std::move(awaitable));
  } else {
    return start_task<Entrant>(*thread_state.scheduler, own_as_coro(std::move(awaitable)), {},
                               referee, position);
  }
}

}  // namespace weft::detail
