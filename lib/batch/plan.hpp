#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <weft/batch/graph.hpp>
#include <weft/batch/observer.hpp>
#include <weft/batch/source.hpp>

#include "batch/history.hpp"
#include "batch/ready_queue.hpp"

namespace weft::batch {

/// A job about to start, with what is known of its record so far.
struct Work {
  Job job;
  Record record;
};

/// What a plan works with. All of it outlasts the plan.
struct PlanContext {
  const History& history;
  ReadyQueue& ready;
  Progress& progress;  ///< The plan sets `total`, and counts the jobs that need not run.
  std::function<void(const Record&)> on_skipped;
  std::function<void()> wake;  ///< From any thread: asks for a call of `advance`.
};

/// Decides which jobs have to run, and when each is ready. The engine does the rest.
class Plan {
 public:
  virtual ~Plan() = default;

  virtual void begin(PlanContext context) = 0;
  /// Queues jobs that have become ready.
  virtual void advance() = 0;
  /// Hands over a job that it queued.
  [[nodiscard]] virtual Work take(std::uint64_t sequence) = 0;
  /// Learns the result of a job that was taken.
  virtual void finish(const Record& record) = 0;
  /// It will queue nothing more.
  [[nodiscard]] virtual bool exhausted() const = 0;
  /// Why it was exhausted early, if it was.
  [[nodiscard]] virtual std::string error() const { return {}; }
};

[[nodiscard]] std::unique_ptr<Plan> plan_stream(JobSource& source, const Options& options);

/// Throws: Error if the graph is invalid.
[[nodiscard]] std::unique_ptr<Plan> plan_graph(const Graph& graph, const Options& options);

}  // namespace weft::batch
