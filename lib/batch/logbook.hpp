#pragma once

#include <cstdint>
#include <string>
#include <weft/batch/options.hpp>
#include <weft/batch/record.hpp>
#include <weft/descriptor.hpp>

#include "batch/disk_queue.hpp"
#include "batch/history.hpp"

namespace weft::batch {

/// A run's journal, which may be absent. Every failed write throws Error.
class Logbook {
 public:
  /// Locks and reads the journal, and does not change it.
  ///
  /// Throws: Error if another run holds it, or `options.resume` forbids replacing it.
  explicit Logbook(const Options& options);

  [[nodiscard]] bool resuming() const;
  [[nodiscard]] const History& history() const { return history_; }
  /// Damaged lines that no earlier run has warned of.
  [[nodiscard]] std::uint64_t newly_damaged() const;

  /// Fails for as long as processes of a run that was killed are still being cleared away.
  [[nodiscard]] bool try_lease();
  /// A descriptor that makes the next run wait for whichever process holds it; -1 if none.
  [[nodiscard]] int lease() const { return lease_.get(); }

  void begin();
  void write_total(std::uint64_t jobs);
  void write(const Record& record);
  void end(bool complete);

  /// Whether, after a power cut now, the journal could say that the job had succeeded before.
  [[nodiscard]] bool may_vouch_for(const Record& record) const;
  /// Forces what has been written so far to disk.
  Coro<> sync();
  /// Returns once the files of a job that has ended are as safe as its record will be.
  Coro<> secure(const Job& job, const Record& record);

 private:
  void lock();
  void append(const auto& event);

  const Options& options_;
  History history_;
  JournalScan scan_;
  Descriptor journal_;
  Descriptor lease_;
  DiskQueue disk_queue_;
  std::uint64_t lines_ = 0;
  std::uint64_t lines_on_disk_ = 0;
  bool replaced_ = false;
};

}  // namespace weft::batch
