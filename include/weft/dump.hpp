#pragma once

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <string>
#include <vector>
#include <weft/executor.hpp>

namespace weft {

/// One task, as a dump saw it.
struct TaskInfo {
  enum class State : std::uint8_t {
    kWaiting,
    /// It has been woken, and waits for its turn.
    kReady,
    /// It is running, has yielded or has not started. Its awaits cannot be read from outside.
    kActive,
  };

  /// A longer chain of awaits keeps this many at each end.
  static constexpr std::size_t kAwaitsAtEachEnd = 16;

  /// The number by which the rest of this dump refers to it.
  std::size_t id = 0;
  std::string name;
  State state = State::kActive;
  /// Cancels that it has accepted and not withdrawn.
  int cancelling = 0;
  /// Empty unless it is waiting.
  std::string waits_for;
  /// The `co_await` at which each of its coroutines is suspended, innermost first.
  std::vector<std::source_location> awaits;
  /// How many are missing from the middle of `awaits`.
  std::size_t omitted_awaits = 0;
};

/// A task, a future, a lock or the like, as part of a deadlock.
struct CycleStep {
  std::size_t id = 0;
  std::string description;
};

/// Each step waits for the next, and the last for the first. Only a cancel, such as a timeout's,
/// can end it.
using Cycle = std::vector<CycleStep>;

struct TaskDump {
  std::vector<TaskInfo> tasks;
  /// Cycles that share no step.
  std::vector<Cycle> deadlocks;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;
};

/// Describes the unfinished tasks of `executor` and of the loops that ride it. Any thread may call
/// it at any time, though not a signal handler.
///
/// It holds one task still at a time, so the entries are from different moments; a deadlock is
/// reported only if all its tasks were stuck at once. On a loop that another thread is running, a
/// task that is held as its turn comes goes to the back of the queue.
[[nodiscard]] TaskDump dump_tasks(const Executor& executor = current_executor());

}  // namespace weft
