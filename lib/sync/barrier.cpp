#include <cstdint>
#include <weft/barrier.hpp>

namespace weft {
namespace detail {

/// Those inside and those who wait to enter share one list, and each looks at the phase when it is
/// woken. That gives asyncio's order.
struct BarrierState final : Monitor {
  enum class Phase : std::uint8_t { kFilling, kDraining, kResetting, kBroken };

  explicit BarrierState(std::ptrdiff_t count) : parties(static_cast<std::size_t>(count)) {
    if (count < 1) throw std::invalid_argument("weft: a barrier needs at least 1 party");
  }

  [[nodiscard]] bool emptying() const noexcept {
    return phase == Phase::kDraining || phase == Phase::kResetting;
  }

  void begin(Section& section, Phase next) noexcept {
    phase = next;
    waiters.wake_all(section);
  }

  void leave(Section& section) noexcept {
    if (--inside == 0) begin(section, emptying() ? Phase::kFilling : phase);
  }

  void dismiss_waiters(Section& section) noexcept override { waiters.dismiss_all(section); }

  const std::size_t parties;
  std::size_t inside = 0;
  Phase phase = Phase::kFilling;
  WaiterList waiters;
};

Monitor& BarrierWait::monitor() const noexcept { return *state_; }

Verdict BarrierWait::arrive(Section& section, Waiter& waiter) noexcept {
  BarrierState& barrier = *state_;
  if (barrier.emptying()) return barrier.waiters.add(waiter);
  if (barrier.phase == BarrierState::Phase::kBroken) return Verdict::kBroken;
  inside_ = true;
  index_ = barrier.inside++;
  if (barrier.inside < barrier.parties) return barrier.waiters.add(waiter);
  barrier.begin(section, BarrierState::Phase::kDraining);
  barrier.leave(section);
  return Verdict::kDone;
}

Verdict BarrierWait::proceed(Section& section, Waiter& waiter) noexcept {
  BarrierState& barrier = *state_;
  if (waiter.failure) {
    barrier.waiters.wake_one(section);  // As asyncio does; the task that it wakes goes to the back.
  } else if (!inside_) {
    return arrive(section, waiter);
  } else if (barrier.phase == BarrierState::Phase::kFilling) {
    return barrier.waiters.add(waiter);
  }
  const bool passed = barrier.phase == BarrierState::Phase::kDraining;
  if (inside_) barrier.leave(section);
  return passed || waiter.failure ? Verdict::kDone : Verdict::kBroken;
}

}  // namespace detail

Barrier::Barrier(std::ptrdiff_t parties) : state_(parties) {}
Barrier::~Barrier() = default;

void Barrier::reset() noexcept {
  using enum detail::BarrierState::Phase;
  detail::Section section(*state_);
  state_->begin(section, state_->inside > 0 ? kResetting : kFilling);
}

void Barrier::abort() noexcept {
  detail::Section section(*state_);
  state_->begin(section, detail::BarrierState::Phase::kBroken);
}

std::size_t Barrier::parties() const noexcept { return state_->parties; }

std::size_t Barrier::n_waiting() const noexcept {
  const detail::Section section(*state_);
  return state_->phase == detail::BarrierState::Phase::kFilling ? state_->inside : 0;
}

bool Barrier::broken() const noexcept {
  const detail::Section section(*state_);
  return state_->phase == detail::BarrierState::Phase::kBroken;
}

}  // namespace weft
