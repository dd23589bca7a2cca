#include "batch/occurrences.hpp"

#include <algorithm>

namespace weft::batch {

std::uint64_t Occurrences::next(JobId key) {
  if (const auto found = repeats_.find(key); found != repeats_.end()) return ++found->second;
  // A short batch is over before the buckets would have paid for setting them up.
  if (repeats_.size() < kKeptWhole) return repeats_[key];
  if (sorted_marks_.empty()) sorted_marks_.resize(kBuckets);
  std::vector<Mark>& marks = sorted_marks_[key.high % kBuckets];
  const Mark mark{static_cast<std::uint16_t>(key.low), static_cast<std::uint16_t>(key.low >> 16),
                  static_cast<std::uint16_t>(key.low >> 32)};
  // Doubling would waste more than the marks themselves take.
  if (marks.size() == marks.capacity()) marks.reserve(marks.size() + (marks.size() / 8) + 4);
  const auto place = std::lower_bound(marks.begin(), marks.end(), mark);
  if (place != marks.end() && *place == mark) return ++repeats_[key];
  marks.insert(place, mark);
  return 0;
}

}  // namespace weft::batch
