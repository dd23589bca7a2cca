#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include <weft/batch/record.hpp>

namespace weft::batch {

inline constexpr int kJournalVersion = 1;

/// One run that wrote to a journal.
struct RunRecord {
  WallTime start{};
  std::optional<WallTime> end{};         ///< Nothing if it is still going, or was killed.
  std::optional<std::uint64_t> total{};  ///< How many jobs the batch has, if that became known.
  bool complete = false;                 ///< It reached the end of the batch, failures or not.
  std::optional<std::uint32_t> slots{};  ///< Its `Options::slots`.
};

struct Journal {
  std::vector<RunRecord> runs{};
  /// The latest record of each job, oldest first. A job that never started has none.
  std::vector<Record> jobs{};
  std::uint64_t damaged = 0;  ///< Lines that were torn or failed their checksum.
  bool live = false;          ///< A run holds the journal now.
};

/// Reads a journal without disturbing a run that is writing it.
///
/// Throws: Error if the file is unreadable, is no journal, or is of a later version.
[[nodiscard]] Journal read_journal(const std::string& path);

}  // namespace weft::batch
