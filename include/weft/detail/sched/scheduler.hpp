#pragma once

#include <cstdint>
#include <memory>
#include <weft/detail/sched/ref.hpp>
#include <weft/detail/sched/serial_queue.hpp>
#include <weft/detail/sched/timer.hpp>
#include <weft/detail/sched/worker_queues.hpp>
#include <weft/time.hpp>

namespace weft::detail {

class ParallelRegion;
class Poller;
class Scheduler;

/// What this thread is running. All null on a plain thread.
struct ThreadState {
  Scheduler* scheduler;
  /// Set if `scheduler` is a pool. Null inside a loop, even one that a worker carries.
  WorkerQueues* worker;
  /// Set if `scheduler` is a loop.
  SerialQueue* serial;
  /// The parallel algorithm that the running code is a part of, if any.
  const ParallelRegion* region;
  /// Steps left before the scheduler wants to look around; see `should_yield`.
  std::int32_t budget;
  /// Work nests on the native stack only above this address.
  std::uintptr_t stack_floor;
};

WEFT_THREAD_LOCAL ThreadState thread_state{};

[[nodiscard, gnu::always_inline]] inline std::uintptr_t stack_position() noexcept {
#if defined(__x86_64__)
  std::uintptr_t position = 0;  // The builtin would cost the caller a frame pointer.
  asm volatile("mov %%rsp, %0" : "=r"(position));
  return position;
#else
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
#endif
}

[[nodiscard, gnu::always_inline]] inline bool stack_is_deep() noexcept {
  return stack_position() < thread_state.stack_floor;
}

/// How many forks lie between the first process and the one in which something was made.
using ProcessGeneration = std::uint16_t;

/// Throws: std::logic_error if `generation` is not this process's.
void check_process_generation(ProcessGeneration generation);

/// A share in a scheduler's lifetime. Each worker has its own, so that they share no counter.
class Anchor : public Pinned {
 public:
  explicit Anchor(Scheduler& owner) noexcept : scheduler(owner) {}
  void retain() noexcept { refs_.increment(); }
  void release() noexcept;

  Scheduler& scheduler;

 private:
  RefCount refs_;
};

/// Keeps a scheduler's memory alive, though not its threads.
using SchedulerRef = Ref<Anchor>;

/// Something that runs jobs and timers: a pool of workers, or a loop.
class Scheduler : public Pinned {
 public:
  /// What the layer above keeps with each scheduler.
  struct Tenant {
    virtual ~Tenant() = default;
  };

  virtual ~Scheduler() = default;

  /// Any thread. Never runs the job inline; discards it if the scheduler has stopped.
  void post(Job& job) noexcept {
    if (thread_state.scheduler == this) [[likely]] {
      if (WorkerQueues* const worker = thread_state.worker) {
        worker->offer(worker->ready, job);
        return;
      }
      if (SerialQueue* const serial = thread_state.serial) {
        serial->push(job);
        return;
      }
    }
    submit(job);
  }

  /// Any thread. Discards the timer if the scheduler has stopped.
  virtual void arm(Timer& timer) noexcept = 0;

  [[nodiscard]] virtual TimePoint now() const noexcept { return TimePoint::clock::now(); }

  /// Where this scheduler's threads wait for I/O.
  [[nodiscard]] virtual Poller& poller() = 0;

  /// For the running job, when its budget is spent: refills it, and says whether others wait.
  [[nodiscard]] virtual bool should_yield() noexcept = 0;

  /// Counts work that is out on other threads, which a virtual clock must wait for.
  virtual void hold_clock(int /*change*/) noexcept {}

  /// True for a simulation and the loops that ride it, where no work may go to another thread.
  [[nodiscard]] virtual bool simulated() const noexcept { return false; }

  /// Discards what is queued and all later jobs. A loop does this as one of its own jobs; a pool,
  /// from outside, after it has run what is queued.
  virtual void stop() noexcept = 0;

  /// `stop` from any thread, if this is a riding loop with nothing to do. Otherwise false.
  [[nodiscard]] virtual bool stop_if_resting() noexcept { return false; }

  [[nodiscard]] virtual SchedulerRef share() noexcept { return SchedulerRef::share(&anchor_); }

  /// Takes over the reference that a new scheduler starts with, or one from `retain`.
  [[nodiscard]] SchedulerRef adopt_reference() noexcept { return SchedulerRef::adopt(&anchor_); }

  /// False once shutdown has begun to refuse users' callbacks. Other jobs still run until `stop`.
  [[nodiscard]] bool accepting() const noexcept { return accepting_.load(kRelaxed); }
  void stop_accepting() noexcept { accepting_.store(false, kRelaxed); }

  /// A serial scheduler runs one job at a time, first in, first out.
  [[nodiscard]] bool serial() const noexcept { return workers_ == 0; }
  [[nodiscard]] unsigned workers() const noexcept { return workers_; }

  /// True in the child of a fork(), where the scheduler's threads do not exist.
  [[nodiscard]] bool orphaned() const noexcept;

  /// Throws: std::logic_error if `orphaned()`.
  void check_process() const { check_process_generation(generation); }

  const ProcessGeneration generation;

  std::unique_ptr<Tenant> tenant;

 protected:
  explicit Scheduler(unsigned workers) noexcept;

  void retain() noexcept { anchor_.retain(); }

  /// `post`, for a caller that is not running on this scheduler's own queue.
  virtual void submit(Job& job) noexcept = 0;

 private:
  friend Anchor;

  unsigned workers_;
  Atomic<bool> accepting_{true};
  Anchor anchor_{*this};
};

/// Makes this thread run a scheduler's jobs, for a scope.
class SchedulerScope : public Pinned {
 public:
  SchedulerScope(Scheduler& scheduler, WorkerQueues* worker, SerialQueue* serial) noexcept;
  ~SchedulerScope();

 private:
  ThreadState outer_;
};

[[noreturn]] void refuse_without_scheduler(const char* caller);

/// Throws: std::logic_error, naming `caller`, if this thread is not running a scheduler.
[[nodiscard]] inline Scheduler& current_scheduler(const char* caller) {
  if (thread_state.scheduler == nullptr) refuse_without_scheduler(caller);
  return *thread_state.scheduler;
}

/// Throws: std::logic_error, naming `caller`, if this thread is running a scheduler.
void check_may_block(const char* caller);

}  // namespace weft::detail
