#include "batch/logbook.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "batch/clock.hpp"
#include "batch/files.hpp"
#include "batch/journal_format.hpp"

namespace weft::batch {
namespace {

constexpr std::string_view kJoblogHeader =
    "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n";

std::string as_seconds(std::chrono::nanoseconds time) {
  const auto milliseconds = std::chrono::round<std::chrono::milliseconds>(time).count();
  return absl::StrCat(milliseconds / 1000, ".", absl::Dec(milliseconds % 1000, absl::kZeroPad3));
}

std::string joblog_row(const Record& record) {
  const Ending& ending = record.ending;
  std::string command = record.command;
  std::replace(command.begin(), command.end(), '\n', '\0');
  const int exit_value = ending.timed_out ? -1 : ending.signal != 0 ? 0 : ending.exit_status();
  std::string runtime = as_seconds(record.elapsed);
  runtime.insert(0, 10 - std::min<std::size_t>(runtime.size(), 10), ' ');
  return absl::StrCat(record.sequence, "\t", record.host.empty() ? ":" : record.host, "\t",
                      as_seconds(record.start.time_since_epoch()), "\t", runtime, "\t0\t",
                      record.output_bytes, "\t", exit_value, "\t", ending.signal, "\t", command,
                      "\n");
}

bool try_lock(const Descriptor& file, JournalLock which, const std::string& path) {
  struct flock range = exclusive(which);
  if (::fcntl(file.get(), F_OFD_SETLK, &range) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) throw_cannot("lock", path);
  return false;
}

}  // namespace

Logbook::Logbook(const Options& options) : options_(options), history_(options) {
  const std::string& path = options.journal;
  if (path.empty()) return;
  if (!options.dry_run) lock();
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return;
  if (!file) throw_cannot("read", path);
  std::function<void(Record&&)> remember;
  if (resuming()) remember = [this](const Record& record) { history_.add(record); };
  scan_ = scan_journal(file.get(), path, remember);
  if (options.resume == Resume::kNo && !options.dry_run && scan_.any_job &&
      !scan_.runs.back().complete) {
    throw Error(path + " records an unfinished run: add --resume to continue it, or --fresh to " +
                "start again");
  }
  if (!resuming()) scan_ = {};
}

bool Logbook::resuming() const {
  return options_.resume == Resume::kUnfinished || options_.resume == Resume::kFailed;
}

void Logbook::lock() {
  journal_ = create_file(options_.journal, O_APPEND);
  lease_ = create_file(options_.journal, 0);
  // A process that a killed run had only just forked holds the lock until it is first scheduled.
  for (int tries = 0; !try_lock(journal_, JournalLock::kRun, options_.journal); ++tries) {
    if (tries == 50) throw Error("another run is using " + options_.journal);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

std::uint64_t Logbook::newly_damaged() const {
  return scan_.damaged - std::min(scan_.damaged, scan_.damaged_before);
}

bool Logbook::try_lease() {
  return !lease_ || try_lock(lease_, JournalLock::kLease, options_.journal);
}

void Logbook::append(const auto& event) {
  if (!journal_) return;
  std::string line = encode_line(event);
  if (!std::exchange(scan_.ends_in_newline, true)) line.insert(0, 1, '\n');
  if (!write_all(journal_.get(), line)) {
    scan_.ends_in_newline = false;
    throw_cannot("write", options_.journal);
  }
  ++lines_;
}

void Logbook::begin() {
  if (options_.dry_run) return;
  if (!options_.joblog.empty()) {
    const bool extend = options_.append_joblog || resuming() || options_.shard.count > 1;
    joblog_ = create_file(options_.joblog, extend ? O_APPEND : O_APPEND | O_TRUNC);
    add_to_joblog(kJoblogHeader, /*only_if_empty=*/true);
  }
  // ext4 writes a file out when it is closed if it was truncated, even from nothing.
  replaced_ = journal_ && !resuming() && ::lseek(journal_.get(), 0, SEEK_END) != 0;
  if (replaced_ && ::ftruncate(journal_.get(), 0) != 0) throw_cannot("replace", options_.journal);
  append(RunBegan{wall_now(), scan_.damaged, options_.slots});
}

void Logbook::write_total(std::uint64_t jobs) { append(TotalKnown{jobs}); }

void Logbook::write(const Record& record) {
  append(record);
  const bool ran = record.state == State::kSucceeded || record.state == State::kFailed;
  if (joblog_ && ran) add_to_joblog(joblog_row(record));
}

// Shards may share the file from several hosts, and on NFS only a lock keeps their rows apart.
void Logbook::add_to_joblog(std::string_view text, bool only_if_empty) {
  const int file = joblog_.get();
  const bool locked = options_.shard.count > 1 && TEMP_FAILURE_RETRY(::flock(file, LOCK_EX)) == 0;
  const absl::Cleanup unlock = [&] {
    if (locked) ::flock(file, LOCK_UN);
  };
  if (only_if_empty && ::lseek(file, 0, SEEK_END) > 0) return;
  if (!write_all(file, text)) throw_cannot("write", options_.joblog);
}

void Logbook::end(bool complete) { append(RunEnded{wall_now(), complete}); }

bool Logbook::may_vouch_for(const Record& record) const {
  return replaced_ ? lines_on_disk_ == 0 : history_.has_success(record.id, record.claim);
}

Coro<> Logbook::sync() {
  const std::uint64_t lines = lines_;
  if (lines == lines_on_disk_) co_return;
  std::vector<std::string> paths{options_.journal};
  if (joblog_) paths.push_back(options_.joblog);
  co_await force_to_disk(std::move(paths));
  lines_on_disk_ = std::max(lines_on_disk_, lines);
}

Coro<> Logbook::secure(const Job& job, const Record& record) {
  std::vector<std::string> paths;
  if (journal_ && record.state == State::kSucceeded) {
    for (const std::string& output : job.outputs) paths.push_back(path_in(job.directory, output));
    if (!job.stdout_path.empty()) paths.push_back(path_in(job.directory, job.stdout_path));
    for (const std::string* copy : {&job.stdout_copy, &job.stderr_copy, &job.sequence_copy}) {
      if (!copy->empty()) paths.push_back(*copy);
    }
  }
  return disk_queue_.pass(std::move(paths));
}

}  // namespace weft::batch
