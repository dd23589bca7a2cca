#include "sched/thief.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "sched/worker.hpp"

namespace weft::detail {
namespace {

using namespace std::chrono_literals;
using enum ReadyQueue::IfOvertaken;

constexpr auto kLookInterval = 1500ns;

/// A victim that pushes, pops or shares something more often than this keeps its ready jobs...
constexpr auto kTinyStep = 200ns;
/// ...unless they have waited this long.
constexpr auto kLongWait = 200us;

/// Tiny jobs slow their victim down when they are stolen, and so make it look worth robbing again.
/// The thief knows better, having run them. After a haul of jobs this short, or of one fork that
/// was over this soon, all thieves spare the victim for a while...
constexpr auto kTinyJob = 250ns;
constexpr auto kTinyFork = 1500ns;
constexpr auto kRestraintPerHaul = 16;
constexpr std::chrono::nanoseconds kLeastRestraint = 100us;
constexpr std::chrono::nanoseconds kMostRestraint = 500us;
/// ...unless it has made no steps this quick for this long, and so has come to other work.
constexpr auto kSlowedStep = 500ns;
constexpr auto kStandstill = 8us;

/// A deque of forks that changes by this many between looks is following a chain of gathers, whose
/// every level is a step. A tree goes up and down, and is worth robbing even if it is lopsided.
constexpr std::int64_t kSteepDescent = 16;

constexpr std::int64_t kRoundsOfYields = 16;

constexpr std::size_t kLargestHaul = 256;

}  // namespace

Job* Thief::look(Team team) noexcept {
  const TimePoint earlier_look = std::exchange(last_look_, TimePoint::clock::now());
  if (const auto haul = std::exchange(haul_, std::nullopt)) judge(*haul, last_look_ - earlier_look);
  saw_activity_ = false;
  for (std::size_t step = 1; step < team.size(); ++step) {
    const std::size_t index = (self_.lane - 1 + step) % team.size();
    Worker& victim = *team[index];
    Sighting now{
        .time = last_look_,
        .ready = {victim.ready.head(), victim.ready.tail()},
        .forks = {victim.forks.head(), victim.forks.tail()},
        .parts = {victim.parts.head(), victim.parts.tail()},
        .chatter = victim.chatter.load(kRelaxed),
        .yields = victim.yields.load(kRelaxed),
    };
    const Sighting before = sightings_[index];
    now.last_quick = was_quick(before, now) ? now.time : before.last_quick;
    sightings_[index] = now;
    saw_activity_ |=
        before.ready != now.ready || before.forks != now.forks || before.parts != now.parts;
    if (Job* const job = rob(victim, before, now)) return job;
  }
  return nullptr;
}

void Thief::judge(const Haul& haul, std::chrono::nanoseconds lasted) const noexcept {
  if (haul.victim->spared_until.load(kRelaxed) != TimePoint()) return;
  const std::int64_t jobs = distance(haul.own_head, self_.ready.head());
  if (lasted > (jobs == 0 ? kTinyFork : (jobs + 1) * kTinyJob)) return;
  const std::chrono::nanoseconds restraint =
      std::clamp(kRestraintPerHaul * lasted, kLeastRestraint, kMostRestraint);
  haul.victim->spared_until.store(last_look_ + restraint, kRelaxed);
}

std::int64_t Thief::ready_steps(const Sighting& before, const Sighting& now) noexcept {
  return distance(before.ready.head, now.ready.head) + distance(before.ready.tail, now.ready.tail) +
         distance(before.chatter, now.chatter);
}

bool Thief::was_quick(const Sighting& before, const Sighting& now) noexcept {
  const std::int64_t descent = std::abs(distance(before.forks.tail, now.forks.tail));
  const std::int64_t steps = ready_steps(before, now) + (descent >= kSteepDescent ? descent : 0);
  return now.time - before.time < steps * kSlowedStep;
}

// Its jobs must not wait for long, so it can be spared again only once it has no backlog.
bool Thief::is_spared(Worker& victim, const Sighting& now) noexcept {
  const TimePoint until = victim.spared_until.load(kRelaxed);
  if (now.time < until) return now.time - now.last_quick < kStandstill;
  if (until != TimePoint() &&
      std::cmp_less(distance(now.ready.head, now.ready.tail), kLargestHaul)) {
    victim.spared_until.store(TimePoint(), kRelaxed);
  }
  return false;
}

Job* Thief::rob(Worker& victim, const Sighting& before, const Sighting& now) noexcept {
  const auto still_waits = [](Ends then, Ends later) {
    return distance(later.head, then.tail) > 0 && distance(later.head, later.tail) > 0;
  };
  const bool spared = is_spared(victim, now);
  if (still_waits(before.ready, now.ready) && !spared) {
    const auto elapsed = now.time - before.time;
    const bool slow = elapsed > ready_steps(before, now) * kTinyStep;
    // A victim that overtakes the thief was not so slow after all.
    if (slow || elapsed > kLongWait) return take_ready(victim, kGiveUp);
  }
  if (only_take_turns(before, now)) return take_ready(victim, kTakeTheRest);
  if (still_waits(before.forks, now.forks) && !spared) return hauled(victim, victim.forks.steal());
  if (still_waits(before.parts, now.parts)) return counted(victim.parts.steal());
  return nullptr;
}

// Tasks that have each yielded several times, and done nothing else that the scheduler sees, do not
// depend on each other. So they gain from another worker, however short their steps.
bool Thief::only_take_turns(const Sighting& before, const Sighting& now) noexcept {
  const std::int64_t waiting = distance(now.ready.head, now.ready.tail);
  const std::int64_t yields = distance(before.yields, now.yields);
  const std::int64_t others =
      distance(before.ready.tail, now.ready.tail) - yields + distance(before.chatter, now.chatter);
  return waiting > 1 && yields >= kRoundsOfYields * (waiting + 1) &&
         kRoundsOfYields * others <= yields;
}

Job* Thief::take_ready(Worker& victim, ReadyQueue::IfOvertaken overtaken) noexcept {
  std::array<Job*, kLargestHaul> room;
  const std::span<Job*> loot = victim.ready.steal_half(room, overtaken);
  if (loot.empty()) return counted(nullptr);
  Job* const first = hauled(victim, loot.front());
  for (Job* const job : loot.subspan(1)) self_.offer(self_.ready, *job);
  return first;
}

Job* Thief::look_for_part(Team team) noexcept {
  for (std::size_t step = 1; step < team.size(); ++step) {
    Worker& victim = *team[(self_.lane - 1 + step) % team.size()];
    if (victim.parts.empty()) continue;
    const std::lock_guard guard(victim.region_lock);
    if (victim.region_of_parts == thread_state.region) return counted(victim.parts.steal());
  }
  return nullptr;
}

Job* Thief::hauled(Worker& victim, Job* loot) noexcept {
  if (loot != nullptr) haul_ = Haul{&victim, self_.ready.head()};
  return counted(loot);
}

Job* Thief::counted(Job* loot) noexcept {
  (loot != nullptr ? self_.tallies.steals : self_.tallies.failed_steals).add();
  return loot;
}

void Thief::pause() const noexcept {
  while (TimePoint::clock::now() < last_look_ + kLookInterval) back_off(2);
}

}  // namespace weft::detail
