#pragma once

#include <optional>
#include <string>
#include <vector>
#include <weft/batch/graph.hpp>
#include <weft/batch/observer.hpp>
#include <weft/batch/options.hpp>
#include <weft/batch/record.hpp>
#include <weft/batch/source.hpp>

namespace weft::batch {

struct Summary {
  Progress progress{};
  std::vector<Record> failures{};    ///< The first 100 of this run.
  bool complete = false;             ///< Every job has a result.
  std::optional<int> halt_status{};  ///< Set if `Options::halt` ended the run.
  /// The signal that stopped the run; SIGPIPE if the reader of its output went away.
  int signal = 0;
  /// Why the run could not go on, such as a bad line of input or a failed write. Not yet printed.
  std::string error{};

  /// 128 + `signal`; 255 after an `error`; `halt_status`; or the number of failed jobs, up to 101.
  [[nodiscard]] int exit_status() const;
};

/// Runs a batch on the calling thread, which must not be running an executor. When it returns, no
/// process of an unsuccessful attempt is left.
///
/// Throws: Error if the batch is refused before any job has run.
[[nodiscard]] Summary run(JobSource& source, const Options& options);
[[nodiscard]] Summary run(const Graph& graph, const Options& options);

/// The same from a task. Coroutine jobs run on that task's executor.
///
/// Cancellation: running jobs are stopped and awaited; the journal keeps what had finished.
[[nodiscard]] Coro<Summary> run_async(JobSource& source, const Options& options);
[[nodiscard]] Coro<Summary> run_async(const Graph& graph, const Options& options);

/// Ends this process by `signal`, so that its parent sees what stopped it.
[[noreturn]] void die_by(int signal);

}  // namespace weft::batch
