#include <weft/condition.hpp>

namespace weft {
namespace detail {

/// Guarded by the lock's monitor, so that releasing the lock and starting to wait are one step.
struct ConditionState : Pinned {
  explicit ConditionState(LockState& shared) noexcept : lock(shared) { Section(lock).add_user(); }
  ~ConditionState() { Section(lock).drop_user(); }

  LockState& lock;
  WaiterList waiters;
  bool destroyed = false;
};

const char* ConditionWait::operation() const noexcept {
  return relocking_ ? LockState::kOperation : "a Condition";
}

Monitor& ConditionWait::monitor() const noexcept { return state_->lock; }

Verdict ConditionWait::arrive(Section& section, Waiter& waiter) noexcept {
  if (state_->destroyed) return Verdict::kDestroyed;
  const Verdict released = state_->lock.release(section);
  return released == Verdict::kDone ? state_->waiters.add(waiter) : released;
}

Verdict ConditionWait::proceed(Section& section, Waiter& waiter) noexcept {
  LockState& lock = state_->lock;
  if (lock.abandoned()) {
    if (!waiter.failure) waiter.failure = std::move(held_back_);
    return Verdict::kDestroyed;
  }
  const bool waited_for_lock = std::exchange(relocking_, true);
  if (waited_for_lock) static_cast<void>(lock.proceed(section, waiter));
  const bool holds_lock = waited_for_lock && !waiter.failure;
  // The caller's guard will release the lock, so not even a cancel may leave without it.
  if (waiter.failure) held_back_ = waiter.take_failure();
  if (!holds_lock && lock.arrive(waiter) == Verdict::kWaiting) return Verdict::kWaiting;

  waiter.failure = std::move(held_back_);
  if (waiter.failure) state_->waiters.wake_one(section);  // It may have used up a notification.
  return Verdict::kDone;
}

}  // namespace detail

Condition::Condition()
    : lock_(own_lock_.emplace()), state_(std::make_shared<detail::ConditionState>(*lock_.state_)) {}

Condition::Condition(Lock& lock)
    : lock_(lock), state_(std::make_shared<detail::ConditionState>(*lock_.state_)) {}

Condition::~Condition() {
  own_lock_.reset();  // First, so that no waiter takes a lock that is about to go.
  detail::Section section(state_->lock);
  state_->destroyed = true;
  state_->waiters.dismiss_all(section);
}

void Condition::notify(std::size_t count) {
  detail::ConditionState& state = *state_;
  const auto wake = [&] {
    detail::Section section(state.lock);
    if (!state.lock.locked()) return detail::Verdict::kNotLocked;
    while (count > 0 && state.waiters.wake_one(section)) --count;
    return detail::Verdict::kDone;
  };
  detail::throw_unless_done(wake());
}

}  // namespace weft
