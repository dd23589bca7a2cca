#include <stdexcept>
#include <weft/barrier.hpp>
#include <weft/detail/sync/verdict.hpp>
#include <weft/queue.hpp>

namespace weft::detail {

Failure failure_of(Verdict verdict) noexcept try {
  const auto misuse = [](const char* message) { return Failure::of(std::logic_error(message)); };
  switch (verdict) {
    case Verdict::kDone:
    case Verdict::kWaiting:
      break;
    case Verdict::kDestroyed:
      return misuse("weft: the lock, event, queue or the like was destroyed while a task waited");
    case Verdict::kNotLocked:
      return misuse("weft: the lock is not held");
    case Verdict::kTooManyReleases:
      return misuse("weft: the semaphore was released more often than it was acquired");
    case Verdict::kTooManyDone:
      return misuse("weft: task_done() was called more often than items were put");
    case Verdict::kBroken:
      return Failure::of(BrokenBarrierError());
    case Verdict::kEmpty:
      return Failure::of(QueueEmpty());
    case Verdict::kFull:
      return Failure::of(QueueFull());
    case Verdict::kShutDown:
      return Failure::of(QueueShutDown());
  }
  return {};
} catch (...) {
  return Failure::current();  // There was no memory for the message.
}

}  // namespace weft::detail
