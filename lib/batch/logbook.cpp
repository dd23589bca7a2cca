#include "batch/logbook.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "batch/clock.hpp"
#include "batch/files.hpp"
#include "batch/journal_format.hpp"

namespace weft::batch {
namespace {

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
  // ext4 writes a file out when it is closed if it was truncated, even from nothing.
  replaced_ = journal_ && !resuming() && ::lseek(journal_.get(), 0, SEEK_END) != 0;
  if (replaced_ && ::ftruncate(journal_.get(), 0) != 0) throw_cannot("replace", options_.journal);
  append(RunBegan{wall_now(), scan_.damaged, options_.slots});
}

void Logbook::write_total(std::uint64_t jobs) { append(TotalKnown{jobs}); }

void Logbook::write(const Record& record) { append(record); }

void Logbook::end(bool complete) { append(RunEnded{wall_now(), complete}); }

bool Logbook::may_vouch_for(const Record& record) const {
  return replaced_ ? lines_on_disk_ == 0 : history_.has_success(record.id, record.claim);
}

Coro<> Logbook::sync() {
  const std::uint64_t lines = lines_;
  if (lines == lines_on_disk_) co_return;
  std::vector<std::string> paths{options_.journal};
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
