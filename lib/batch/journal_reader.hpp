#pragma once

#include <absl/container/flat_hash_map.h>
#include <fcntl.h>

#include <cstdint>
#include <functional>
#include <string>
#include <weft/batch/journal.hpp>

namespace weft::batch {

/// The bytes of a journal on which locks are taken.
enum class JournalLock : std::uint8_t {
  kRun,    ///< Held by the live run alone.
  kLease,  ///< Shared with its keepers, so it lasts until its jobs are gone.
};

[[nodiscard]] inline struct flock exclusive(JournalLock lock) {
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_start = static_cast<off_t>(lock);
  range.l_len = 1;
  return range;
}

/// What a journal says apart from its jobs.
struct JournalScan {
  std::vector<RunRecord> runs;
  std::uint64_t damaged = 0;
  std::uint64_t damaged_before = 0;  ///< How many of those an earlier run has already met.
  bool any_job = false;
  bool ends_in_newline = true;
  bool torn_tail = false;
};

/// Reads from `fd` to its end, passing on each sound job record. `path` is for messages.
/// Without `visit`, job records after the first are not parsed, nor their damage counted.
JournalScan scan_journal(int fd, const std::string& path,
                         const std::function<void(Record&&)>& visit);

/// How many slots the earliest run in this journal had, if there is one.
[[nodiscard]] std::optional<std::uint32_t> first_slots(const std::string& path);

/// The latest word on each job. A record replaces those with its id, and those with its claim:
/// once another job has started to write the same files, they are no longer the first one's.
template <class Entry>
class Latest {
 public:
  /// Stores `entry`, which has a `claim`.
  void put(JobId id, Entry entry) {
    if (entry.claim != 0) {
      JobId& owner = owners_[entry.claim];
      const auto previous = entries_.find(owner);
      if (previous != entries_.end() && previous->second.claim == entry.claim) {
        entries_.erase(previous);
      }
      owner = id;
    }
    entries_.insert_or_assign(id, std::move(entry));
  }

  [[nodiscard]] const Entry* find(JobId id) const {
    const auto found = entries_.find(id);
    return found == entries_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] const Entry* find_claim(std::uint64_t claim) const {
    const auto owner = owners_.find(claim);
    return owner == owners_.end() ? nullptr : find(owner->second);
  }

  [[nodiscard]] absl::flat_hash_map<JobId, Entry> release() && { return std::move(entries_); }

 private:
  absl::flat_hash_map<JobId, Entry> entries_;
  absl::flat_hash_map<std::uint64_t, JobId> owners_;
};

}  // namespace weft::batch
