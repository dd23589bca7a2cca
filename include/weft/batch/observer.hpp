#pragma once

#include <cstdint>
#include <optional>
#include <weft/batch/record.hpp>

namespace weft::batch {

struct Progress {
  std::optional<std::uint64_t> total{};  ///< Once known. Other shards' jobs are left out.
  std::uint64_t running = 0;
  std::uint64_t succeeded = 0;  ///< In this run.
  std::uint64_t failed = 0;     ///< In this run, or in the one resumed and not tried again.
  std::uint64_t reused = 0;     ///< Succeeded in an earlier run.
  std::uint64_t skipped = 0;    ///< For want of a prerequisite.
  std::chrono::nanoseconds elapsed{};

  [[nodiscard]] std::uint64_t done() const { return succeeded + failed + reused + skipped; }
};

/// Watches a run. Calls come one at a time from the run's own thread, and should be quick.
class Observer {
 public:
  virtual ~Observer() = default;

  /// An attempt is starting.
  virtual void on_start(const Record& /*record*/) {}
  /// A job has ended for good, and its output and its record are written.
  virtual void on_finish(const Record& /*record*/) {}
  /// Called about five times a second, but only while the output stands at the start of a line.
  virtual void on_progress(const Progress& /*progress*/) {}
  /// The run is about to write output or a warning: the moment to erase a progress line.
  virtual void before_output() {}
};

}  // namespace weft::batch
