#include "batch/logbook.hpp"

#include <absl/strings/str_format.h>
#include <fcntl.h>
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

std::string joblog_row(const Record& record) {
  using Seconds = std::chrono::duration<double>;
  const Ending& ending = record.ending;
  std::string command = record.command;
  std::replace(command.begin(), command.end(), '\n', '\0');
  const int exit_value = ending.timed_out ? -1 : ending.signal != 0 ? 0 : ending.exit_status();
  return absl::StrFormat(
      "%d\t%s\t%.3f\t%10.3f\t0\t%d\t%d\t%d\t%s\n", record.sequence,
      record.host.empty() ? ":" : record.host, Seconds(record.start.time_since_epoch()).count(),
      Seconds(record.elapsed).count(), record.output_bytes, exit_value, ending.signal, command);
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
}

void Logbook::begin() {
  if (options_.dry_run) return;
  if (!options_.joblog.empty()) {
    const bool extend = options_.append_joblog || resuming();
    joblog_ = create_file(options_.joblog, extend ? O_APPEND : O_APPEND | O_TRUNC);
    if (::lseek(joblog_.get(), 0, SEEK_END) <= 0 && !write_all(joblog_.get(), kJoblogHeader)) {
      throw_cannot("write", options_.joblog);
    }
  }
  // ext4 writes a file out when it is closed if it was truncated, even from nothing.
  if (journal_ && !resuming() && ::lseek(journal_.get(), 0, SEEK_END) != 0 &&
      ::ftruncate(journal_.get(), 0) != 0) {
    throw_cannot("replace", options_.journal);
  }
  append(RunBegan{wall_now(), scan_.damaged, options_.slots});
}

void Logbook::write_total(std::uint64_t jobs) { append(TotalKnown{jobs}); }

void Logbook::write(const Record& record) {
  append(record);
  const bool ran = record.state == State::kSucceeded || record.state == State::kFailed;
  if (joblog_ && ran && !write_all(joblog_.get(), joblog_row(record))) {
    throw_cannot("write", options_.joblog);
  }
}

void Logbook::end(bool complete) { append(RunEnded{wall_now(), complete}); }

}  // namespace weft::batch
