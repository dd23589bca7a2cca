#pragma once

#include <type_traits>
#include <utility>
#include <weft/detail/sync/waiter.hpp>

// What locks and semaphores share. A `State` is a monitor with `kOperation`, a rule's `arrive` and
// `proceed`, which acquire, `available()` and `Verdict release(Section&)`.

namespace weft::detail {

template <class State, class Result>
class Acquire;

/// Releases a lock or a permit when it is destroyed. It may be moved to another task or thread.
template <class State>
class [[nodiscard("a guard that is not kept releases at once")]] Guard {
 public:
  /// Holds nothing, like one that has been moved from.
  Guard() noexcept = default;
  Guard(Guard&& other) noexcept : state_(std::exchange(other.state_, nullptr)) { note_move(); }
  Guard& operator=(Guard other) noexcept {
    std::swap(state_, other.state_);
    note_move();
    return *this;
  }
  ~Guard() { static_cast<void>(let_go()); }

  /// Releases now, unless it holds nothing.
  ///
  /// Throws: what the primitive's own `release` would. The destructor ignores that.
  void release() { throw_unless_done(let_go()); }

 private:
  friend Acquire<State, Guard>;
  explicit Guard(State& state) noexcept : state_(&state) {}

  void note_move() noexcept {
    if constexpr (requires { state_->note_guard_moved(); }) {
      if (state_ != nullptr) state_->note_guard_moved();
    }
  }

  Verdict let_go() noexcept {
    if (state_ == nullptr) return Verdict::kDone;
    State& state = *std::exchange(state_, nullptr);
    Section section(state);
    section.drop_user();
    return state.release(section);
  }

  State* state_ = nullptr;
};

/// `Result` is `void` or `Guard<State>`.
template <class State, class Result = void>
class [[nodiscard("this does nothing until it is awaited")]] Acquire {
 public:
  using Operation = SyncOperation<Acquire, Result>;

  explicit Acquire(State& state) noexcept : state_(&state) {}

 private:
  friend Operation;
  static constexpr bool kScoped = !std::is_void_v<Result>;

  static const char* operation() noexcept { return State::kOperation; }
  Monitor& monitor() const noexcept { return *state_; }

  Verdict arrive(Section& section, Waiter& waiter) noexcept {
    if (state_->abandoned()) return Verdict::kDestroyed;
    if (state_->available() && !waiter.commit()) return Verdict::kDone;
    return count_guard(section, waiter, state_->arrive(waiter));
  }

  Verdict proceed(Section& section, Waiter& waiter) noexcept {
    // A task that went on would release something that is gone.
    if (state_->abandoned()) return Verdict::kDestroyed;
    waiter.commit();
    return count_guard(section, waiter, state_->proceed(section, waiter));
  }

  static Verdict count_guard(Section& section, const Waiter& waiter, Verdict verdict) noexcept {
    if (kScoped && verdict == Verdict::kDone && !waiter.failure) section.add_user();
    return verdict;
  }

  Result take() noexcept {
    if constexpr (kScoped) return Result(*state_);
  }

  State* state_;
};

}  // namespace weft::detail
