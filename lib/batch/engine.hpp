#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <memory>
#include <optional>
#include <weft/batch/place.hpp>
#include <weft/batch/run.hpp>
#include <weft/weft.hpp>

#include "batch/console.hpp"
#include "batch/halt.hpp"
#include "batch/job_log.hpp"
#include "batch/logbook.hpp"
#include "batch/plan.hpp"
#include "batch/running_attempt.hpp"
#include "batch/throttle.hpp"

namespace weft::batch {

/// One run of a batch. It lives on one Loop, so nothing here needs a lock.
///
/// `run` hands ready jobs to free places (engine.cpp). Each job that has started is then a task,
/// which makes its attempts, writes its output and only then its record (engine_job.cpp).
class Engine final : private Roster {
 public:
  /// Throws: Error if the journal may not be used.
  Engine(Loop& loop, std::unique_ptr<Plan> plan, const Options& options, ExecutorSource executor);

  Coro<Summary> run();

  /// From any thread: stops the run as a signal would.
  void interrupt();

 private:
  /// A job between its first start and its record.
  struct ActiveJob {
    ActiveJob(Work taken, Engine& engine);

    Work work;
    JobOutput output;
    std::optional<Grant> grant;
    RunningAttempt* attempt = nullptr;
    bool queued = false;  // For another attempt.
    Event granted;        // Also set when the run drains.
  };

  static constexpr double kRetryUrgency = std::numeric_limits<double>::infinity();

  void add(Place& place, Capacity capacity) override;
  void remove(Place& place) override;
  void close() override;
  void drain() override;
  void stop() override;
  void warn(std::string message) override;
  [[nodiscard]] int lease() const override { return logbook_.lease(); }

  Coro<> await_lease();
  Coro<> schedule();
  void step();
  void dispatch();
  void resolve_deadlock();
  [[nodiscard]] bool takes_new_jobs() const;
  [[nodiscard]] bool all_started() const { return plan_->exhausted() && ready_.empty(); }
  Coro<> tick();
  Coro<> keep_synced();
  Coro<> sync_records();
  ActiveJob* recall_youngest();
  Coro<> obey_signals(SignalSet& signals);
  /// Runs a helper task, whose failure ends the run.
  Coro<> supervise(Coro<> helper);
  Coro<> say_warning(std::string message);
  void fail(const std::exception& failure);

  Coro<> run_job(ActiveJob& job);
  Coro<bool> make_attempts(ActiveJob& job);
  Coro<Fate::Kind> attempt_once(ActiveJob& job);
  Coro<> await_grant(ActiveJob& job, Duration delay);
  void release(ActiveJob& job);
  void count(Record& record);
  void publish(const Record& record);
  [[nodiscard]] bool may_stream(const ActiveJob& job) const;

  Loop& loop_;
  const Options& options_;
  ExecutorSource executor_;
  Console console_;
  Logbook logbook_;
  JobLog job_log_;
  Allocator allocator_;
  ReadyQueue ready_;
  Throttle throttle_;
  HaltRule halt_;
  Summary summary_;
  Clock::time_point start_ = Clock::now();
  std::optional<std::uint64_t> recorded_total_;

  absl::flat_hash_map<std::uint64_t, std::unique_ptr<ActiveJob>> active_;  // By sequence number.
  std::size_t running_ = 0;     // Those that hold a grant.
  std::size_t delivering_ = 0;  // Those that wait to write their output.
  std::size_t warnings_ = 0;    // Not yet written.
  bool no_more_places_ = false;
  bool draining_ = false;
  bool stopping_ = false;
  bool left_unfinished_ = false;
  std::atomic<bool> interrupted_ = false;
  Event changed_;  // Something may let `step` do more.

  std::unique_ptr<Plan> plan_;  // Last: its thread uses the members above.
};

}  // namespace weft::batch
