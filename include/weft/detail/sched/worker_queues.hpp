#pragma once

#include <cstdint>
#include <weft/detail/sched/fork_deque.hpp>
#include <weft/detail/sched/idle.hpp>
#include <weft/detail/sched/ready_queue.hpp>
#include <weft/time.hpp>

namespace weft::detail {

/// The part of a worker that hot paths use inline. Other workers steal from its queues; the
/// functions are for its own thread.
class WorkerQueues {
 public:
  /// Pushes a job on one of this worker's queues, and sees that an idle worker will notice.
  void offer(Ring& queue, Job& job) noexcept {
    queue.push(job);
    if (idle_.unattended()) [[unlikely]] {
      call_for_help();
    }
  }

  void offer_all(Ring& queue, Job* chain) noexcept;

  /// Counts an operation on something that tasks share, such as a queue. Tasks that do little
  /// between those run faster on one worker than on two, so thieves leave them together.
  void note_shared_operation() noexcept { chatter.store(chatter.load(kRelaxed) + 1, kRelaxed); }

  /// Puts a job that has just had its turn at the back of the ready queue.
  void take_back(Job& job) noexcept {
    yields.store(yields.load(kRelaxed) + 1, kRelaxed);
    offer(ready, job);
  }

  /// Refills the budget, and makes ready whatever timers, other threads and I/O have waiting.
  void look_around() noexcept;

  /// Looks around. True once a ready job has waited for a whole time slice: the caller should
  /// return to the scheduler, which shelves its forks.
  [[nodiscard]] bool slice_is_over() noexcept;

  /// Turns the forks from position `from` on into one job at the back of the ready queue.
  void shelve_forks(Position from) noexcept;

  /// Runs other workers' parts until `done` is set.
  void help_with_parts(const Atomic<bool>& done) noexcept;

  /// Woken and yielding tasks, callbacks and loops.
  alignas(kCacheLine) ReadyQueue ready;
  Atomic<std::uint64_t> chatter{0};
  Atomic<std::uint64_t> yields{0};
  /// Unstarted children of gathers. A job that returns leaves its own to be run next.
  alignas(kCacheLine) ForkDeque forks;
  /// Unstarted parts of parallel algorithms, whose callers wait for them on the native stack.
  alignas(kCacheLine) ForkDeque parts;

  /// This worker's number, from 1. Lane 0 stands for every other thread.
  const unsigned lane;

  /// When it may next look for a cancel all the way up a long chain of gathers.
  TimePoint next_long_walk;

 protected:
  WorkerQueues(Idle& idle, unsigned number) : lane(number), idle_(idle) {}

  Idle& idle_;

 private:
  void call_for_help() noexcept;
};

}  // namespace weft::detail
