#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// What one round of a workload amounts to, worked out without any scheduler.
struct Round {
  long operations;
  std::uint64_t checksum;
};

/// One operation for each item, and a count of them as the result.
inline Round counted(long size) { return {size, static_cast<std::uint64_t>(size)}; }

enum class Unit { kNanoseconds, kBytes, kPercentOfCore };

/// How many times faster than `peer` weft has to be, and how many it aims at.
struct Target {
  std::string peer;  // empty for whichever is fastest
  double must;
  std::optional<double> goal = {};
};

struct Workload {
  std::string name;
  long size;
  Round (*round)(long size) = counted;
  std::optional<Target> target = {};
  std::optional<double> ceiling = {};  // the most that weft's figure may be
  std::optional<double> scaling = {};  // the most that two workers may take of one's time
  Unit unit = Unit::kNanoseconds;
  int repetitions = 5;
  double seconds = 0.05;          // the least that one sample lasts
  bool one_round = false;         // otherwise, as many rounds as it takes to time them well
  bool own_process = false;       // so that nothing is left from an earlier sample
  bool any_worker_count = false;  // measured at the largest count only
  std::string tail_name = {};     // the row that reports Sample::tail
  std::string implementation = name;
};

const std::vector<Workload>& workloads();

}  // namespace bench
