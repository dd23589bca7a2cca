#pragma once

#include <cstdint>
#include <vector>
#include <weft/detail/sched/ref.hpp>
#include <weft/time.hpp>

namespace weft::detail {

class FutureState;

/// Tells one task from another without keeping it alive; see `TaskState::identity`.
using Identity = std::uint64_t;
inline constexpr Identity kNobody = 0;

using FutureList = std::vector<Ref<FutureState>>;

/// What a parked task waits for, as told to a dump.
struct Blocker {
  /// A literal that can follow "waits for", such as "a Lock" or "an item of a Queue".
  const char* what = "an event";
  /// The same for all who wait for one lock, queue or the like. It is never followed.
  const void* object = nullptr;
  /// Who took `object`, if it is a lock.
  Identity holder = kNobody;
  /// Its guard has moved since, perhaps to another task.
  bool guard_moved = false;
  /// The future whose end the wait needs, which the wait keeps alive.
  FutureState* future = nullptr;
  TimePoint deadline = kNever;
  int descriptor = -1;
  /// The task has been woken, and only waits for its turn.
  bool over = false;
};

}  // namespace weft::detail
