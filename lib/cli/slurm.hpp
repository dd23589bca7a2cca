#pragma once

// `--slurm` has three roles: the command that submits a batch and follows it (slurm_submit.cpp,
// slurm_follow.cpp), the coordinator in the allocation (slurm_coordinate.cpp), and its workers
// (batch/slurm/worker.hpp). Each function that gives an int gives an exit status.

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <weft/batch/observer.hpp>
#include <weft/coro.hpp>
#include <weft/signals.hpp>

#include "cli/settings.hpp"
#include "cli/slurm_folder.hpp"

namespace weft::cli {

/// The first argument of a coordinator's command line. The second is its folder.
inline constexpr std::string_view kCoordinatorFlag = "--slurm-coordinator";

/// The value of `--slurm`, as words. Throws Refusal for options that weft cannot work with.
[[nodiscard]] std::vector<std::string> parse_sbatch_options(const std::string& text);

/// Plays the coordinator or the worker, if `arguments` ask for either.
[[nodiscard]] std::optional<int> play_slurm_role(const std::vector<std::string>& arguments);

/// Runs the batch in the allocation that this process is in, or else submits it.
[[nodiscard]] int run_on_slurm(const Settings& settings, const std::vector<std::string>& arguments);

/// Submits the batch that `arguments` describe, and follows it to its end.
[[nodiscard]] int submit_batch(const Settings& settings, const std::vector<std::string>& arguments);

/// Submits the folder's script, and gives the job as `sbatch --parsable` prints it.
///
/// Throws: Refusal, with sbatch's message.
[[nodiscard]] std::string submit_script(const SlurmFolder& folder,
                                        const std::vector<std::string>& options);

/// Relays the output and progress of `job` and its successors, and at their end removes the
/// folder. The first of `interrupts` cancels them.
[[nodiscard]] int follow_batch(const SlurmFolder& folder, const std::string& job,
                               const Settings& settings, const SignalSet& interrupts);

/// Visits the fields of a Progress in their order in the folder.
void progress_fields(auto& progress, auto&& visit) {
  visit(progress.total, progress.running, progress.succeeded, progress.failed, progress.reused,
        progress.skipped, progress.elapsed);
}

}  // namespace weft::cli
