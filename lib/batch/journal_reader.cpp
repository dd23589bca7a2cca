#include "batch/journal_reader.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "batch/files.hpp"
#include "batch/journal_format.hpp"

namespace weft::batch {
namespace {

// Far above the longest command that Linux runs, even with every byte escaped.
constexpr std::size_t kLongestJournalLine = std::size_t{256} << 20;

class JournalScanner {
 public:
  JournalScanner(const std::string& path, const std::function<void(Record&&)>& visit)
      : path_(path), visit_(visit) {}

  // A crash can leave zeros where blocks were never written, so they end a line too. One must
  // follow `bytes`.
  void feed(std::string_view bytes) {
    if (start_.empty()) start_ = bytes.substr(0, kJournalMagic.size());
    scan_.ends_in_newline = bytes.back() == '\n';
    while (!bytes.empty()) {
      const auto* end = ::strchrnul(bytes.begin(), '\n');
      if (line_.size() < kLongestJournalLine) line_.append(bytes.begin(), end);
      if (end == bytes.end()) return;
      if (*end == '\0' && line_.empty() && !in_zeros_) ++scan_.damaged;
      in_zeros_ = *end == '\0';
      end_line();
      bytes = {end + 1, bytes.end()};
    }
  }

  JournalScan finish() {
    scan_.torn_tail = !end_line();
    const bool torn_at_start = kJournalMagic.starts_with(start_.substr(0, start_.find('\0')));
    if (!any_sound_ && !torn_at_start) throw Error(path_ + " is not a weft journal");
    return std::move(scan_);
  }

 private:
  bool end_line() {
    if (line_.ends_with('\r')) line_.pop_back();
    if (line_.empty()) return true;
    if (!visit_ && scan_.any_job && line_.starts_with(kRecordStart)) {
      current_run();
      line_.clear();
      return true;
    }
    std::optional<JournalLine> decoded;
    try {
      decoded = decode_line(line_);
    } catch (const Error& error) {
      throw Error("cannot read " + path_ + ": " + error.what());
    }
    line_.clear();
    if (!decoded) {
      ++scan_.damaged;
      return false;
    }
    any_sound_ = true;
    std::visit([this](auto& line) { take(line); }, *decoded);
    return true;
  }

  // The line that began the run may be the one that was lost.
  RunRecord& current_run() {
    if (scan_.runs.empty() || scan_.runs.back().end) scan_.runs.emplace_back();
    return scan_.runs.back();
  }

  void take(const RunBegan& line) {
    scan_.runs.push_back({.start = line.time, .slots = line.slots});
    scan_.damaged_before = line.damaged;
  }
  void take(const TotalKnown& line) { current_run().total = line.jobs; }
  void take(const RunEnded& line) {
    RunRecord& run = current_run();
    run.end = line.time;
    run.complete = line.complete;
  }
  void take(Record& record) {
    if (RunRecord& run = current_run(); run.start == WallTime()) run.start = record.start;
    scan_.any_job = true;
    if (visit_) visit_(std::move(record));
  }

  const std::string& path_;
  const std::function<void(Record&&)>& visit_;
  JournalScan scan_;
  std::string start_;
  std::string line_;
  bool in_zeros_ = false;
  bool any_sound_ = false;
};

}  // namespace

JournalScan scan_journal(int fd, const std::string& path,
                         const std::function<void(Record&&)>& visit) {
  JournalScanner scanner(path, visit);
  std::string buffer(std::size_t{16} << 10, '\0');
  while (const ssize_t size = TEMP_FAILURE_RETRY(::read(fd, buffer.data(), buffer.size()))) {
    if (size < 0) throw_cannot("read", path);
    buffer[static_cast<std::size_t>(size)] = '\0';
    scanner.feed({buffer.data(), static_cast<std::size_t>(size)});
  }
  return scanner.finish();
}

std::optional<std::uint32_t> first_slots(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  for (const RunRecord& run : scan_journal(file.get(), path, {}).runs) {
    if (run.slots) return run.slots;
  }
  return std::nullopt;
}

Journal read_journal(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_cannot("read", path);
  struct flock lock = exclusive(JournalLock::kRun);
  Journal journal;
  journal.live = ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

  struct Numbered {
    std::uint64_t claim;
    std::uint64_t number;
    std::unique_ptr<Record> record;
  };
  Latest<Numbered> latest;
  std::uint64_t count = 0;
  JournalScan scan = scan_journal(file.get(), path, [&](Record&& record) {
    const JobId id = record.id;
    latest.put(id, {record.claim, count++, std::make_unique<Record>(std::move(record))});
  });
  journal.runs = std::move(scan.runs);
  // A live run may be half-way through its last line.
  journal.damaged = scan.damaged - (journal.live && scan.torn_tail ? 1 : 0);

  std::vector<Numbered> kept;
  for (auto& [id, entry] : std::move(latest).release()) kept.push_back(std::move(entry));
  std::sort(kept.begin(), kept.end(),
            [](const Numbered& left, const Numbered& right) { return left.number < right.number; });
  journal.jobs.reserve(kept.size());
  for (Numbered& entry : kept) {
    journal.jobs.push_back(std::move(*entry.record));
    entry.record.reset();
  }
  return journal;
}

}  // namespace weft::batch
