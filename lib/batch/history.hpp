#pragma once

#include <cstdint>
#include <weft/batch/options.hpp>
#include <weft/batch/record.hpp>

#include "batch/journal_reader.hpp"

namespace weft::batch {

/// What earlier runs did, as far as resuming needs to know.
class History {
 public:
  struct Entry {
    std::uint64_t claim;
    std::uint64_t stamp;
    WallTime start;
    float seconds;
    State state;
  };

  explicit History(const Options& options)
      : failures_stand_from_(options.resume == Resume::kUnfinished ? WallTime::min()
                                                                   : options.failures_stand_from) {}

  void add(const Record& record);

  /// The job's result, if it has one that this kind of resume accepts. It may still be stale.
  [[nodiscard]] const Entry* result(JobId id) const;

  /// Whether the latest word on the job, or on the files that it writes, is a success.
  [[nodiscard]] bool has_success(JobId id, std::uint64_t claim) const;

  /// Whether nothing that `result` was made from has changed, and its outputs are still there.
  [[nodiscard]] static bool stands(const Entry& result, const Job& job, std::uint64_t upstream);

  /// How long the job, or the one that it replaces, took last time; failing that, the mean.
  [[nodiscard]] float expected_seconds(JobId id, std::uint64_t claim) const;

 private:
  Latest<Entry> latest_;
  double total_seconds_ = 0;
  std::uint64_t timed_ = 0;
  WallTime failures_stand_from_;
};

}  // namespace weft::batch
