#pragma once

#include <cstdint>
#include <weft/detail/task/wait.hpp>

namespace weft::detail {

class ReadyWait;
class Watchpoint;

enum class Direction : std::uint8_t { kRead, kWrite };

struct [[nodiscard("this does nothing until it is awaited")]] Readiness {
  using Operation = ReadyWait;

  int descriptor;
  Direction direction;
  /// Set to wait for the next change of a descriptor that has been attached there.
  Watchpoint* attached = nullptr;
};

/// A task that waits for a descriptor. Whoever takes it off its watchpoint's list wakes it.
class ReadyWait final : public Wait {
 public:
  using Value = void;

  explicit ReadyWait(Readiness wanted) noexcept : wanted_(wanted) {}
  bool start(Resumer next) noexcept { return suspend(next); }

 private:
  friend Watchpoint;

  bool enlist(TaskState& task) noexcept override;
  bool interrupt(const Failure& reason) noexcept override;
  [[nodiscard]] Blocker blocker() const noexcept override;

  Readiness wanted_;
  Watchpoint* watchpoint_ = nullptr;
  TaskState* task_ = nullptr;
  ReadyWait* older_ = nullptr;  // A ring. Null when off the list.
  ReadyWait* newer_ = nullptr;
};

}  // namespace weft::detail
