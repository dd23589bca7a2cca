#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>
#include <weft/detail/sched/ready_queue.hpp>
#include <weft/time.hpp>

namespace weft::detail {

class Worker;

/// Decides when stealing pays, and does it.
///
/// Moving a job between processors costs more than a tiny job does. So a thief never takes what it
/// sees for the first time. It takes a job that is still waiting at its next look, and a ready job
/// only if the victim is slow to get through its queue, or its tasks only yield.
class Thief {
 public:
  using Team = std::span<const std::unique_ptr<Worker>>;

  Thief(Worker& self, unsigned workers) : self_(self), sightings_(workers) {}

  /// Looks at every other worker. Any surplus goes to this worker's ready queue.
  [[nodiscard]] Job* look(Team team) noexcept;

  /// Takes only a part of the region that this worker is in, and at first sight. Another region
  /// may last much longer, or be waiting for this one.
  [[nodiscard]] Job* look_for_part(Team team) noexcept;

  /// Whether any queue had moved at the last look.
  [[nodiscard]] bool saw_activity() const noexcept { return saw_activity_; }

  /// Waits until another look can tell something new.
  void pause() const noexcept;

 private:
  struct Ends {
    friend bool operator==(Ends, Ends) = default;
    Position head = 0;
    Position tail = 0;
  };
  struct Sighting {
    TimePoint time;
    Ends ready;
    Ends forks;
    Ends parts;
    std::uint64_t chatter = 0;
    std::uint64_t yields = 0;
    TimePoint last_quick = {};
  };
  struct Haul {
    Worker* victim;
    Position own_head;  // Of this worker's ready queue, before it ran any of the haul.
  };

  void judge(const Haul& haul, std::chrono::nanoseconds lasted) const noexcept;
  [[nodiscard]] static std::int64_t ready_steps(const Sighting& before,
                                                const Sighting& now) noexcept;
  [[nodiscard]] static bool was_quick(const Sighting& before, const Sighting& now) noexcept;
  [[nodiscard]] static bool is_spared(Worker& victim, const Sighting& now) noexcept;
  [[nodiscard]] Job* rob(Worker& victim, const Sighting& before, const Sighting& now) noexcept;
  [[nodiscard]] static bool only_take_turns(const Sighting& before, const Sighting& now) noexcept;
  [[nodiscard]] Job* take_ready(Worker& victim, ReadyQueue::IfOvertaken overtaken) noexcept;
  [[nodiscard]] Job* hauled(Worker& victim, Job* loot) noexcept;
  [[nodiscard]] Job* counted(Job* loot) noexcept;

  Worker& self_;
  std::vector<Sighting> sightings_;
  TimePoint last_look_;
  std::optional<Haul> haul_;  // If the last look took ready jobs or a fork.
  bool saw_activity_ = false;
};

}  // namespace weft::detail
