#pragma once

#include <vector>
#include <weft/detail/sched/ref.hpp>
#include <weft/time.hpp>

namespace weft::detail {

class FutureState;
class TaskState;

using FutureList = std::vector<Ref<FutureState>>;

/// What a parked task waits for, as told to a dump.
struct Blocker {
  /// A literal that can follow "waits for", such as "a Lock" or "an item of a Queue".
  const char* what = "an event";
  /// The same for all who wait for one lock, queue or the like. It is never followed.
  const void* object = nullptr;
  /// The task that has to let go of `object`. It is never followed.
  const TaskState* holder = nullptr;
  /// The future whose end the wait needs, which the wait keeps alive.
  FutureState* future = nullptr;
  TimePoint deadline = kNever;
  int descriptor = -1;
  /// The task has been woken, and only waits for its turn.
  bool over = false;
};

}  // namespace weft::detail
