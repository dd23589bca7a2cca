#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <vector>
#include <weft/batch/record.hpp>

namespace weft::batch {

/// Counts how often each key has been seen, in about 7 bytes a key.
class Occurrences {
 public:
  /// 0 the first time that `key` is given, then 1, and so on.
  std::uint64_t next(JobId key);

 private:
  // With the 12 bits that choose its bucket, a key is known by 60.
  using Mark = std::array<std::uint16_t, 3>;
  static constexpr std::size_t kBuckets = 4096;
  static constexpr std::size_t kKeptWhole = 256;

  std::vector<std::vector<Mark>> sorted_marks_;
  absl::flat_hash_map<JobId, std::uint64_t> repeats_;  // Of the first keys, and of any seen twice.
};

}  // namespace weft::batch
