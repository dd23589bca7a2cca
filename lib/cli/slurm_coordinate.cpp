#include <csignal>
#include <filesystem>
#include <weft/batch/run.hpp>

#include "batch/slurm/allocation.hpp"
#include "batch/slurm/granted.hpp"
#include "batch/slurm/worker.hpp"
#include "batch/wire.hpp"
#include "cli/command_line.hpp"
#include "cli/refusal.hpp"
#include "cli/run_batch.hpp"
#include "cli/slurm.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

using batch::slurm::Allocation;
using batch::slurm::current_job;

// The allocation, and settings that send a batch to it.
struct SlurmVenue {
  explicit SlurmVenue(Settings given)
      : settings(std::move(given)), allocation(worker_command(), [this](std::uint32_t cpus) {
          return static_cast<std::uint32_t>(parse_slots(settings.slots_as_given, cpus));
        }) {
    settings.run.cluster = &allocation;
    settings.run.slots = allocation.slots();
  }

  [[nodiscard]] std::vector<std::string> worker_command() const {
    std::vector<std::string> command = batch::slurm::worker_arguments(settings.run);
    command.insert(command.begin(), std::filesystem::read_symlink("/proc/self/exe").native());
    return command;
  }

  Settings settings;
  Allocation allocation;
};

// Keeps the folder up to date with a run.
class FolderObserver final : public batch::Observer {
 public:
  FolderObserver(const SlurmFolder& folder, bool begun) : folder_(folder), begun_(begun) {}

  void on_start(const batch::Record& record) override {
    if (std::exchange(begun_, true)) return;
    folder_.write(SlurmFolder::kBegan, std::to_string(record.start.time_since_epoch().count()));
  }

  void on_finish(const batch::Record& record) override {
    finished_any_ |= record.state != batch::State::kSkipped;
  }

  void on_progress(const batch::Progress& progress) override {
    if (progress.elapsed < due_) return;
    due_ = progress.elapsed + std::chrono::seconds(1);
    save(progress);
  }

  void save(const batch::Progress& progress) const {
    std::string packed;
    progress_fields(progress, batch::Packer(packed));
    try {
      folder_.write(SlurmFolder::kProgress, packed);
    } catch (const batch::Error&) {
      // Progress that cannot be shown is no reason to stop a batch.
    }
  }

  [[nodiscard]] bool finished_any() const { return finished_any_; }

 private:
  const SlurmFolder& folder_;
  bool begun_;
  bool finished_any_ = false;
  std::chrono::nanoseconds due_{};
};

// A successor carries on with the same run: what failed in it has had its attempts.
void carry_on(batch::Options& options, const std::string& began) {
  if (options.resume != batch::Resume::kFailed) options.resume = batch::Resume::kUnfinished;
  options.failures_stand_from = batch::WallTime(batch::WallTime::duration(std::stoll(began)));
}

// Gives nothing if a successor has taken over.
std::optional<int> coordinate(const SlurmFolder& folder) {
  const std::optional<std::string> packed = folder.read(SlurmFolder::kArguments);
  if (!packed) throw Refusal("cannot read " + folder.path(SlurmFolder::kArguments));
  if (folder.read(SlurmFolder::kCancelled)) return 128 + SIGINT;
  const auto arguments = batch::Unpacker(*packed).read<std::vector<std::string>>();
  SlurmVenue venue(folder.with_copied_inputs(parse_command_line(arguments)));
  const Settings& settings = venue.settings;

  const std::optional<std::string> began = folder.read(SlurmFolder::kBegan);
  FolderObserver observer(folder, began.has_value());
  batch::Options options = settings.run;
  options.cancel_on_signal = true;
  options.observer = &observer;
  if (options.journal.empty()) options.journal = folder.path(SlurmFolder::kJournal);
  if (began) carry_on(options, *began);
  const batch::Summary summary = run_jobs(settings, options);
  observer.save(summary.progress);
  report_failures(summary, settings);

  if (summary.signal != 0) complain("Slurm job " + current_job() + " was stopped");
  if (!venue.allocation.out_of_time() || summary.complete || summary.signal != 0 ||
      summary.halt_status || !summary.error.empty() || folder.read(SlurmFolder::kCancelled)) {
    return summary.exit_status();
  }
  if (!observer.finished_any()) {
    throw Refusal("Slurm job " + current_job() + " finished nothing within its time limit, so " +
                  "it has no successor. Ask for more time");
  }
  std::vector<std::string> sbatch_options = *settings.slurm;
  sbatch_options.push_back("--dependency=afterany:" + current_job());
  const std::string successor = submit_script(folder, sbatch_options);
  complain("the batch goes on in Slurm job " + successor);
  folder.write(SlurmFolder::kSuccessor, successor);
  return std::nullopt;
}

int run_coordinator(const SlurmFolder& folder) {
  std::optional<int> status = kOwnError;
  try {
    status = coordinate(folder);
  } catch (const std::exception& failure) {
    complain(failure.what());
  }
  if (status) folder.write(SlurmFolder::kStatus, std::to_string(*status));
  return status.value_or(0);
}

}  // namespace

std::optional<int> play_slurm_role(const std::vector<std::string>& arguments) {
  if (arguments.size() == 2 && arguments[0] == kCoordinatorFlag && !current_job().empty()) {
    return run_coordinator(SlurmFolder(arguments[1]));
  }
  if (arguments.empty() || arguments[0] != batch::slurm::kWorkerFlag) return std::nullopt;
  batch::slurm::run_worker(arguments);
  return 0;
}

int run_on_slurm(const Settings& settings, const std::vector<std::string>& arguments) {
  if (current_job().empty()) return submit_batch(settings, arguments);
  SlurmVenue venue(settings);
  return run_batch(venue.settings);
}

}  // namespace weft::cli
