#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <weft/batch/run.hpp>
#include <weft/weft.hpp>

#include "batch/files.hpp"
#include "batch/interrupts.hpp"
#include "batch/slurm/commands.hpp"
#include "batch/wire.hpp"
#include "cli/progress_line.hpp"
#include "cli/run_batch.hpp"
#include "cli/slurm.hpp"

namespace weft::cli {
namespace {

constexpr std::chrono::milliseconds kFolderInterval{100};
// squeue burdens the controller, and matters only if a job ends without a word.
constexpr std::chrono::seconds kFirstQueueInterval{1};
constexpr std::chrono::seconds kLongestQueueInterval{30};
// How long NFS may, by default, go on denying that a new file exists.
constexpr std::chrono::seconds kLongestStaleView{60};
constexpr const char* kQueued = "PENDING";

class SlurmFollower {
 public:
  SlurmFollower(const SlurmFolder& folder, std::string job, bool show_progress)
      : folder_(folder), job_(std::move(job)), line_(show_progress) {}

  Coro<int> follow(const SignalSet& interrupts) {
    std::array<Task<>, 2> helpers{create_task(obey(interrupts)), create_task(watch_queue())};
    const Outcome<int> status = co_await settle(await_status());
    for (Task<>& helper : helpers) {
      helper.cancel();
      [[maybe_unused]] const Outcome<> ended = co_await settle(helper);
    }
    co_return status.value();
  }

  [[nodiscard]] bool cancelled() const { return cancelled_; }

 private:
  using Clock = std::chrono::steady_clock;

  Coro<int> await_status() {
    for (;;) {
      co_await note_successor();
      const bool given_up = Clock::now() >= give_up_at_;
      const std::optional<std::string> status = folder_.read(SlurmFolder::kStatus);
      // On a thread, so that a stalled reader does not keep Ctrl-C from working.
      const auto relay_both = [this] {
        relay(SlurmFolder::kOut, STDOUT_FILENO, relayed_[0]);
        relay(SlurmFolder::kErr, STDERR_FILENO, relayed_[1]);
      };
      relaying_ = true;
      co_await to_thread(relay_both);
      relaying_ = false;
      read_progress();
      if (status || given_up) co_return conclude(status);
      if (at_line_start_ && progress_) line_.on_progress(*progress_);
      co_await sleep(kFolderInterval);
    }
  }

  int conclude(const std::optional<std::string>& status) {
    if (progress_) line_.finish(*progress_);
    if (status) return std::stoi(*status);
    if (!cancelled_) say("Slurm job " + job_ + " ended as " + state_ + " before the batch did");
    return kOwnError;
  }

  Coro<> note_successor() {
    const std::string latest = folder_.read(SlurmFolder::kSuccessor).value_or(job_);
    if (latest == job_) co_return;
    job_ = latest;
    state_ = kQueued;
    give_up_at_ = Clock::time_point::max();
    if (cancelled_) co_await cancel_job();
  }

  // Opened anew each time, which is when NFS looks for what other machines have written.
  void relay(const char* name, int to, off_t& offset) {
    const Descriptor file(::open(folder_.path(name).c_str(), O_RDONLY | O_CLOEXEC));
    for (;;) {
      const ssize_t size =
          file ? TEMP_FAILURE_RETRY(::pread(file.get(), buffer_.data(), buffer_.size(), offset))
               : -1;
      if (size < 0) batch::throw_cannot("read", folder_.path(name));
      if (size == 0) return;
      const std::string_view bytes(buffer_.data(), static_cast<std::size_t>(size));
      line_.before_output();
      if (!batch::write_all(to, bytes)) batch::throw_cannot("pass on", folder_.path(name));
      offset += size;
      at_line_start_ = bytes.ends_with('\n');
    }
  }

  void read_progress() {
    if (const std::optional<std::string> packed = folder_.read(SlurmFolder::kProgress)) {
      progress_fields(progress_.emplace(), batch::Unpacker(*packed));
    }
  }

  Coro<> watch_queue() {
    for (;;) {
      for (std::chrono::seconds waited{}; waited < queue_interval_; ++waited) {
        co_await propagate(sleep(std::chrono::seconds(1)));
      }
      queue_interval_ = std::min(queue_interval_ * 2, kLongestQueueInterval);
      const std::string job = job_;
      Coro<std::string> asking = batch::slurm::job_field(job, "%T");
      const std::string state = co_await std::move(asking);
      if (job != job_ || state == state_) continue;
      state_ = state;
      if (state.empty()) {
        say("the state of Slurm job " + job + " is unknown, as squeue does not say; still waiting");
      } else if (batch::slurm::is_final(state)) {
        // A coordinator that exits leaves a status or a successor, which may be slow to show.
        const bool exited = state == "COMPLETED" || state == "FAILED";
        give_up_at_ = Clock::now() + (exited ? kLongestStaleView : std::chrono::seconds(0));
      }
    }
  }

  Coro<> obey(const SignalSet& interrupts) {
    co_await propagate(interrupts.next());
    cancelled_ = true;
    try {
      folder_.write(SlurmFolder::kCancelled, "");
    } catch (const batch::Error& failure) {
      say(failure.what());  // That must not keep the job from being cancelled.
    }
    co_await cancel_job();
    co_await batch::die_if_repeated(interrupts);  // Which leaves the rest to Slurm.
  }

  Coro<> cancel_job() {
    const std::vector<std::string> command = batch::slurm::scancel_command(job_);
    say("cancelling Slurm job " + job_);
    const Subprocess::Output answer = co_await batch::slurm::ask(command);
    queue_interval_ = kFirstQueueInterval;
    if (answer.returncode == 0) co_return;
    say("Slurm job " + job_ + " may still be running: " + answer.err);
    batch::die_by(SIGINT);
  }

  void say(const std::string& message) {
    if (!relaying_) line_.before_output();
    complain(message);
  }

  const SlurmFolder& folder_;
  std::string job_;
  std::string state_ = kQueued;  // Empty while unknown.
  std::chrono::seconds queue_interval_ = kFirstQueueInterval;
  Clock::time_point give_up_at_ = Clock::time_point::max();
  std::optional<batch::Progress> progress_;
  bool cancelled_ = false;

  bool relaying_ = false;  // Then the members below belong to another thread.
  ProgressLine line_;
  std::string buffer_ = std::string(std::size_t{256} << 10, '\0');
  std::array<off_t, 2> relayed_{};
  bool at_line_start_ = true;
};

}  // namespace

int follow_batch(const SlurmFolder& folder, const std::string& job, const Settings& settings,
                 const SignalSet& interrupts) {
  Loop loop;
  SlurmFollower follower(folder, job, settings.progress);
  const int status = loop.run(follower.follow(interrupts));
  folder.remove();
  if (follower.cancelled()) batch::die_by(SIGINT);
  return status;
}

}  // namespace weft::cli
