#include "batch/ready_queue.hpp"

namespace weft::batch {

void ReadyQueue::push(std::uint64_t sequence, double urgency, const Demand& demand) {
  const Rank rank{urgency, sequence};
  const auto lane = lanes_.try_emplace(demand).first;
  auto& ranks = lane->second;
  if (ranks.empty() || rank > ranks.top()) {
    if (!ranks.empty()) heads_.erase(ranks.top());
    heads_.emplace(rank, lane);
  }
  ranks.push(rank);
  ++size_;
}

std::optional<ReadyQueue::Admission> ReadyQueue::admit(Allocator& allocator, double least_urgency,
                                                       bool thorough) {
  constexpr std::size_t kLanesTried = 256;
  if (!allocator.has_free_slot()) return std::nullopt;
  std::size_t tried = 0;
  for (auto head = heads_.begin(); head != heads_.end(); ++head) {
    const auto [rank, lane] = *head;
    if (rank.urgency < least_urgency || (!thorough && ++tried > kLanesTried)) break;
    std::optional<Grant> grant = allocator.take(lane->first);
    if (!grant) continue;
    heads_.erase(head);
    lane->second.pop();
    --size_;
    if (lane->second.empty()) {
      lanes_.erase(lane);
    } else {
      heads_.emplace(lane->second.top(), lane);
    }
    return Admission{rank.sequence, std::move(*grant)};
  }
  return std::nullopt;
}

}  // namespace weft::batch
