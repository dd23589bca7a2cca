#pragma once

#include <cstddef>
#include <stdexcept>
#include <weft/detail/sync/waiter.hpp>

namespace weft {

class BrokenBarrierError : public std::runtime_error {
 public:
  BrokenBarrierError() : std::runtime_error("weft: the barrier was reset or aborted") {}
};

namespace detail {

struct BarrierState;

class [[nodiscard("this does nothing until it is awaited")]] BarrierWait {
 public:
  using Operation = SyncOperation<BarrierWait, std::size_t>;

  explicit BarrierWait(BarrierState& state) noexcept : state_(&state) {}

 private:
  friend Operation;

  static const char* operation() noexcept { return "a Barrier"; }
  [[nodiscard]] Monitor& monitor() const noexcept;
  Verdict arrive(Section& section, Waiter& waiter) noexcept;
  Verdict proceed(Section& section, Waiter& waiter) noexcept;
  [[nodiscard]] std::size_t take() const noexcept { return index_; }

  BarrierState* state_;
  std::size_t index_ = 0;
  bool inside_ = false;  // False while it waits for the round before to leave.
};

}  // namespace detail

/// Holds tasks on any executors back until `parties` of them have come, round after round.
///
/// Destroying it fails the waiters that it has not let through with `std::logic_error`.
class Barrier {
 public:
  /// Throws: std::invalid_argument if `parties` is less than 1.
  explicit Barrier(std::ptrdiff_t parties);
  ~Barrier();

  /// Waits until the round is full. Gives the number of tasks that were waiting when this one came.
  ///
  /// Cancellation: the task leaves the round, which then needs another; the barrier is not broken.
  /// Throws: BrokenBarrierError if it is broken, or is reset or aborted meanwhile.
  detail::BarrierWait wait() noexcept { return detail::BarrierWait(*state_); }

  /// Fails the present waiters with `BrokenBarrierError`, and makes the barrier as new.
  void reset() noexcept;

  /// Fails the present waiters, and all later ones until `reset`, with `BrokenBarrierError`.
  void abort() noexcept;

  [[nodiscard]] std::size_t parties() const noexcept;
  /// How many tasks wait for the round to fill.
  [[nodiscard]] std::size_t n_waiting() const noexcept;
  [[nodiscard]] bool broken() const noexcept;

 private:
  detail::MonitorOwner<detail::BarrierState> state_;
};

}  // namespace weft
