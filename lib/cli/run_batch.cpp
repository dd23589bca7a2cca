#include "cli/run_batch.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <weft/batch/place.hpp>

#include "batch/journal_reader.hpp"
#include "batch/machine.hpp"
#include "batch/slurm/granted.hpp"
#include "cli/command_jobs.hpp"
#include "cli/failure_summary.hpp"
#include "cli/job_file.hpp"
#include "cli/printable.hpp"
#include "cli/progress_line.hpp"

namespace weft::cli {
namespace {

batch::Graph load_graph(const Settings& settings, batch::Options& options) {
  JobFile file = load_job_file(*settings.job_file, settings.policy, settings.tag.has_value());
  options.resources = std::move(file.resources);
  // Each node has its own, whatever the file says of the machine that it was written for.
  if (options.cluster != nullptr) options.resources.erase(batch::slurm::kGpuResource);
  return std::move(file.graph);
}

// Stands for an allocation whose size is not known yet.
struct FutureCluster final : batch::Cluster {
  Coro<> serve(batch::Roster& roster) override {
    roster.close();
    co_return;
  }
};

}  // namespace

void complain(std::string_view message) {
  constexpr std::size_t kLongestMessage = 2000;
  static_cast<void>(
      std::fprintf(stderr, "weft: %s\n", printable(message, kLongestMessage).c_str()));
}

void hint_if_input_is_typed(const Settings& settings) {
  if (settings.sources.front().path == "-" && isatty(STDIN_FILENO) == 1) {
    complain("reading inputs from the terminal; Ctrl-D ends them. Did you forget ::: ?");
  }
}

void check_for_cluster(const Settings& settings) {
  if (!settings.job_file) {
    static_cast<void>(command_jobs(settings));
    return;
  }
  FutureCluster cluster;
  batch::Options options = settings.run;
  options.cluster = &cluster;
  const batch::Graph graph = load_graph(settings, options);
  graph.validate(options);
}

batch::Summary run_jobs(const Settings& settings, batch::Options options) {
  batch::wake_promptly();
  if (settings.job_file) {
    const batch::Graph graph = load_graph(settings, options);
    return batch::run(graph, options);
  }
  hint_if_input_is_typed(settings);
  if (!settings.fill_command_line || options.resume == batch::Resume::kNo ||
      options.resume == batch::Resume::kFresh) {
    return batch::run(*command_jobs(settings), options);
  }
  // -X and -m share their last values among the slots. Shared in another way, they would be other
  // jobs, and run again.
  Settings as_at_first = settings;
  as_at_first.run.slots = batch::first_slots(options.journal).value_or(settings.run.slots);
  return batch::run(*command_jobs(as_at_first), options);
}

void report_failures(const batch::Summary& summary, const Settings& settings) {
  if (summary.signal == SIGPIPE) return;
  static_cast<void>(std::fputs(failure_summary(summary, settings).c_str(), stderr));
  if (!summary.error.empty()) complain(summary.error);
}

int run_batch(const Settings& settings) {
  ProgressLine progress(settings.progress);
  batch::Options options = settings.run;
  options.cancel_on_signal = true;
  if (!options.dry_run && !options.terminal) options.observer = &progress;
  if (options.dry_run && settings.slurm) {
    // The jobs need not fit this machine.
    options.slots = 0;
    options.memory = UINT64_MAX;
  }

  const batch::Summary summary = run_jobs(settings, options);
  if (options.observer != nullptr) progress.finish(summary.progress);
  report_failures(summary, settings);
  if (summary.signal != 0) batch::die_by(summary.signal);
  return summary.exit_status();
}

}  // namespace weft::cli
