#pragma once

#include <chrono>
#include <list>
#include <mutex>
#include <string>
#include <vector>
#include <weft/detail/sched/observer.hpp>
#include <weft/detail/sched/scheduler.hpp>

#include "debug/trace_store.hpp"

namespace weft::detail {

/// A turn that has gone on for too long.
struct Stall {
  SchedulerRef executor;
  std::string task_name;  // Empty for children of a gather that have no task.
  std::string thread_name;
  std::chrono::nanoseconds length;
};

/// The process's observer, which serves the trace and the watchdog, and is installed only while
/// there is one of them. Each thread keeps its own log, under a lock that others seldom take.
class Lookout final : public Observer, public Pinned {
 public:
  [[nodiscard]] static Lookout& instance();

  /// Throws: std::logic_error if there is one already.
  void begin_trace(TraceStore& store);
  /// Does nothing unless `store` is recording. Afterwards no thread touches it.
  void end_trace(TraceStore& store) noexcept;

  /// Throws: std::logic_error if there is one already.
  void begin_watch();
  void end_watch() noexcept;

  /// Those longer than `limit` that it has not given before.
  [[nodiscard]] std::vector<Stall> new_stalls(std::chrono::nanoseconds limit);

 private:
  struct OpenTurn;
  class ThreadLog;

  Lookout() = default;
  ~Lookout() = default;

  bool intercept(Job& job, Turn kind) noexcept override;
  void on_wake(const Job& job) noexcept override;
  void on_offer() noexcept override;

  /// Null while the thread exits, or if there is no memory.
  [[nodiscard]] static ThreadLog* own_log() noexcept;
  void install_if_needed() noexcept;

  std::mutex mutex_;  // For what follows. Taken before a log's lock.
  std::list<ThreadLog*> logs_;
  bool watching_ = false;
  std::atomic<TraceStore*> store_{nullptr};  // May also be read, and used, under a log's lock.
};

}  // namespace weft::detail
