#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <weft/batch/place.hpp>
#include <weft/weft.hpp>

#include "batch/allocator.hpp"
#include "batch/job_output.hpp"
#include "batch/output_files.hpp"
#include "batch/plan.hpp"

namespace weft::batch {

/// Gives the executor for coroutine jobs, which need not exist before the first one.
using ExecutorSource = std::function<Executor()>;

/// One attempt, as the engine sees it: it fills in the job's record.
class RunningAttempt final : public Attempt {
 public:
  enum class Stop : std::uint8_t {
    kNone,
    kTimeout,  ///< It has failed.
    kRecall,   ///< It does not count.
  };

  /// Counts the attempt in `work.record`, and notes there how it starts.
  RunningAttempt(Work& work, const Grant& grant, JobOutput& output, const Options& options);

  /// Gives `kEnded` for any attempt that counts, whether it succeeded, failed or timed out.
  ///
  /// Throws: Error if its output could not be written.
  Coro<Fate::Kind> run(Loop& loop, const ExecutorSource& executor);

  void stop(Stop reason);

  [[nodiscard]] const Command& command() const override { return command_; }
  [[nodiscard]] std::stop_token stop_token() const override { return stop_source_.get_token(); }
  Coro<> write(Channel channel, std::string_view bytes) override;
  [[nodiscard]] std::size_t splice_from(Channel channel, int pipe) override;

 private:
  void prepare();
  void watch_timeout(Loop& loop);
  Coro<Fate> run_coroutine(Executor executor);

  const Job& job_;
  Record& record_;
  const Grant& grant_;
  JobOutput& output_;
  const Options& options_;
  Command command_;
  std::optional<OutputFiles> files_;
  std::stop_source stop_source_;
  Stop stop_ = Stop::kNone;
  Clock::time_point start_ = Clock::now();
  Duration paused_before_;
  std::optional<Handle> timer_;
  std::exception_ptr write_failure_;
};

}  // namespace weft::batch
