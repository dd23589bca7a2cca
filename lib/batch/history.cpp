#include "batch/history.hpp"

#include <algorithm>

#include "batch/files.hpp"
#include "batch/identity.hpp"

namespace weft::batch {

void History::add(const Record& record) {
  Entry entry{record.claim, record.stamp, record.start, 0, record.state};
  if (record.state == State::kSucceeded) {
    entry.seconds = std::chrono::duration<float>(record.elapsed).count();
    total_seconds_ += entry.seconds;
    ++timed_;
  } else if (const Entry* earlier = latest_.find_claim(record.claim)) {
    entry.seconds = earlier->seconds;
  }
  latest_.put(record.id, entry);
}

const History::Entry* History::result(JobId id) const {
  const Entry* entry = latest_.find(id);
  const bool accepted = entry != nullptr &&
                        (entry->state == State::kSucceeded ||
                         (entry->state == State::kFailed && entry->start >= failures_stand_from_));
  return accepted ? entry : nullptr;
}

bool History::has_success(JobId id, std::uint64_t claim) const {
  const Entry* entry = latest_.find(id);
  if (entry == nullptr) entry = latest_.find_claim(claim);
  return entry != nullptr && entry->state == State::kSucceeded;
}

bool History::stands(const Entry& result, const Job& job, std::uint64_t upstream) {
  if (result.stamp != stamp_of(job, upstream)) return false;
  if (result.state == State::kFailed) return true;
  const auto exists = [&](const std::string& path) { return exists_in(job.directory, path); };
  return std::ranges::all_of(job.outputs, exists) &&
         (job.stdout_path.empty() || exists(job.stdout_path));
}

float History::expected_seconds(JobId id, std::uint64_t claim) const {
  const Entry* entry = latest_.find(id);
  if (entry == nullptr) entry = latest_.find_claim(claim);
  if (entry != nullptr && entry->seconds > 0) return entry->seconds;
  return timed_ == 0 ? 1 : static_cast<float>(total_seconds_ / static_cast<double>(timed_));
}

}  // namespace weft::batch
