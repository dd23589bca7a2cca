#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <queue>
#include <vector>

#include "batch/allocator.hpp"

namespace weft::batch {

/// Jobs that wait only for resources: the most urgent first, then by sequence number. One that does
/// not fit is passed over for one that does, so a free slot is never idle for a job's sake.
class ReadyQueue {
 public:
  struct Admission {
    std::uint64_t sequence;
    Grant grant;
  };

  void push(std::uint64_t sequence, double urgency, const Demand& demand);

  /// Removes the first job that fits, of those with at least `least_urgency`. Unless `thorough`,
  /// it gives up after a fixed number of different demands.
  [[nodiscard]] std::optional<Admission> admit(Allocator& allocator, double least_urgency,
                                               bool thorough);

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Rank {
    double urgency;
    std::uint64_t sequence;

    // The greater goes first.
    bool operator<(const Rank& other) const {
      return urgency != other.urgency ? urgency < other.urgency : sequence > other.sequence;
    }
    bool operator>(const Rank& other) const { return other < *this; }
  };
  // Jobs with one demand queue together, so a million that wait for a GPU are passed over at once.
  using Lanes = std::map<Demand, std::priority_queue<Rank>>;

  Lanes lanes_;
  std::map<Rank, Lanes::iterator, std::greater<>> heads_;
  std::size_t size_ = 0;
};

}  // namespace weft::batch
