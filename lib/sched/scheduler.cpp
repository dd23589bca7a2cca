#include <pthread.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <weft/detail/sched/scheduler.hpp>

namespace weft::detail {
namespace {

/// How much native stack nested awaits and gathers may use before they go through the scheduler.
constexpr std::uintptr_t kStackAllowance = std::uintptr_t{128} << 10;

std::atomic<ProcessGeneration> process_generation{0};

ProcessGeneration watch_for_forks() noexcept {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    ++process_generation;
    thread_state = {};
  });
  return process_generation;
}

}  // namespace

void Anchor::release() noexcept {
  if (!refs_.decrement()) return;
  if (this == &scheduler.anchor_ || scheduler.anchor_.refs_.decrement()) delete &scheduler;
}

Scheduler::Scheduler(unsigned workers) noexcept
    : generation(watch_for_forks()), workers_(workers) {}

bool Scheduler::orphaned() const noexcept { return generation != process_generation; }

void check_process_generation(ProcessGeneration generation) {
  if (generation != process_generation) {
    throw std::logic_error("weft: this executor was made before fork(); make a new one");
  }
}

void refuse_without_scheduler(const char* caller) {
  throw std::logic_error(std::string("weft: ") + caller +
                         " needs an executor, and this thread is not running one");
}

void check_may_block(const char* caller) {
  if (thread_state.scheduler == nullptr) return;
  throw std::logic_error(std::string("weft: ") + caller +
                         " would block a thread that is running an executor; use co_await");
}

SchedulerScope::SchedulerScope(Scheduler& scheduler, WorkerQueues* worker,
                               SerialQueue* serial) noexcept
    : outer_(thread_state) {
  if (outer_.scheduler == nullptr) {
    enable_block_cache();
    thread_state.stack_floor = stack_position() - kStackAllowance;
  }
  thread_state.scheduler = &scheduler;
  thread_state.worker = worker;
  thread_state.serial = serial;
  thread_state.region = nullptr;
}

SchedulerScope::~SchedulerScope() {
  outer_.budget = thread_state.budget;
  thread_state = outer_;
  if (outer_.scheduler == nullptr) stop_tending_depot();
}

}  // namespace weft::detail
