#pragma once

#include <atomic>
#include <weft/detail/sched/job.hpp>

namespace weft::detail {

/// Sees tasks run and wake, on the threads where they do. It is never destroyed.
class Observer {
 public:
  enum class Turn : std::uint8_t { kOfTask, kOfForks };

  /// Asked by a job's action before anything else. True if the observer has run the job, for which
  /// it answered false the second time.
  [[nodiscard]] virtual bool intercept(Job& job, Turn kind) noexcept = 0;

  /// `job` is about to be queued.
  virtual void on_wake(const Job& job) noexcept = 0;

  /// The running job has offered its worker to others, so it keeps nobody waiting.
  virtual void on_offer() noexcept = 0;

  /// Null unless a trace or a watchdog is on, so that a hook costs one load and one branch.
  /// Hidden, or position-independent code would first have to look its address up.
  [[gnu::visibility("hidden")]] static inline constinit std::atomic<Observer*> current{nullptr};

 protected:
  ~Observer() = default;
};

[[nodiscard]] inline bool observer_runs(Job& job, Observer::Turn kind) noexcept {
  if (Observer* const observer = Observer::current.load(std::memory_order_acquire)) [[unlikely]] {
    return observer->intercept(job, kind);
  }
  return false;
}

inline void observe_wake(const Job& job) noexcept {
  if (Observer* const observer = Observer::current.load(std::memory_order_acquire)) [[unlikely]] {
    observer->on_wake(job);
  }
}

inline void observe_offer() noexcept {
  if (Observer* const observer = Observer::current.load(std::memory_order_acquire)) [[unlikely]] {
    observer->on_offer();
  }
}

}  // namespace weft::detail
