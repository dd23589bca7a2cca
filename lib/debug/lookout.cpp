#include "debug/lookout.hpp"

#include <pthread.h>
#include <unistd.h>

#include <stdexcept>

#include "sched/worker.hpp"
#include "sched/worker_pool.hpp"
#include "task/registry.hpp"

namespace weft::detail {
namespace {

constexpr std::chrono::nanoseconds kTick{1};

/// Set while the lookout calls the action of a job that it has intercepted.
constinit thread_local bool passing_through = false;
constinit thread_local bool log_is_gone = false;

std::string name_this_thread() {
  const Scheduler* root = thread_state.scheduler;
  while (root != nullptr && registry_of(*root).host) root = &registry_of(*root).host->scheduler;
  if (root != nullptr && !root->serial() && !root->simulated()) {
    if (const Worker* const worker = static_cast<const WorkerPool*>(root)->own_worker()) {
      return "worker " + std::to_string(worker->lane);
    }
  }
  return "thread " + std::to_string(gettid());
}

}  // namespace

/// It lives on the native stack. The name is a copy, since a task may be gone before its turn ends.
struct Lookout::OpenTurn {
  const Job* job = nullptr;  // Null for children of a gather, which nothing wakes.
  std::string task_name;
  Scheduler* executor = thread_state.scheduler;
  TimePoint begin = {};
  OpenTurn* outer = nullptr;  // An eager task runs inside its maker's turn.
};

class Lookout::ThreadLog : public Pinned {
 public:
  ThreadLog() {
    const std::lock_guard guard(lookout_.mutex_);
    place_ = lookout_.logs_.insert(lookout_.logs_.end(), this);
  }

  ~ThreadLog() {
    log_is_gone = true;
    const std::lock_guard guard(lookout_.mutex_);
    if (TraceStore* const store = lookout_.store_.load()) flush(*store);
    lookout_.logs_.erase(place_);
  }

  void open(OpenTurn& turn) noexcept {
    const std::lock_guard guard(mutex_);
    turn.begin = stamp();
    turn.outer = std::exchange(turn_, &turn);
    if (turn.outer == nullptr) held_since_ = turn.begin;
  }

  void close(OpenTurn& turn) noexcept {
    const std::lock_guard guard(mutex_);
    turn_ = turn.outer;
    record([&] {
      return TraceEvent{turn.begin, stamp(), turn.job,
                        turn.task_name.empty()
                            ? "children of a gather"
                            : turn.task_name.substr(0, TraceStore::kLongestName)};
    });
  }

  void note_wake(const Job& job) noexcept {
    const std::lock_guard guard(mutex_);
    record([&] {
      const TimePoint time = stamp();
      return TraceEvent{time, time + kTick, &job, {}};
    });
  }

  void note_offer() noexcept {
    const std::lock_guard guard(mutex_);
    held_since_ = stamp();
  }

  void flush(TraceStore& store) noexcept {
    const std::lock_guard guard(mutex_);
    hand_in(store);
  }

  void add_if_stalled(std::chrono::nanoseconds limit, std::vector<Stall>& stalls) {
    const std::lock_guard guard(mutex_);
    if (turn_ == nullptr || turn_->executor == nullptr || held_since_ == kNever) return;
    const auto length = TimePoint::clock::now() - held_since_;
    if (length <= limit) return;
    stalls.push_back({turn_->executor->share(), turn_->task_name, name_, length});
    held_since_ = kNever;
  }

 private:
  /// The time, but always after the last event, so that slices nest even on a coarse clock.
  TimePoint stamp() noexcept {
    return last_stamp_ = std::max(TimePoint::clock::now(), last_stamp_ + 2 * kTick);
  }

  // Without memory, events are lost: an observer must not end the program.
  template <class MakeEvent>
  void record(MakeEvent make_event) noexcept try {
    TraceStore* const store = lookout_.store_.load();
    if (store == nullptr) return;
    events_.reserve(store->batch_size());
    events_.push_back(make_event());
    if (events_.size() >= store->batch_size()) hand_in(*store);
  } catch (const std::bad_alloc&) {
  }

  void hand_in(TraceStore& store) noexcept try {
    std::vector<TraceEvent> events = std::exchange(events_, {});
    if (!events.empty()) store.add({id_, name_, std::move(events)});
  } catch (const std::bad_alloc&) {
  }

  Lookout& lookout_ = instance();
  const int id_ = gettid();
  const std::string name_ = name_this_thread();
  std::list<ThreadLog*>::iterator place_;

  std::mutex mutex_;  // For what follows.
  OpenTurn* turn_ = nullptr;
  TimePoint held_since_;  // kNever once it has been reported.
  TimePoint last_stamp_;
  std::vector<TraceEvent> events_;
};

Lookout& Lookout::instance() {
  static Lookout* const lookout = [] {
    // In the child, its locks may be held by threads that do not exist.
    pthread_atfork(nullptr, nullptr, [] { current.store(nullptr); });
    return new Lookout;
  }();
  return *lookout;
}

Lookout::ThreadLog* Lookout::own_log() noexcept try {
  if (log_is_gone) return nullptr;
  thread_local ThreadLog log;
  return &log;
} catch (const std::bad_alloc&) {
  return nullptr;
}

bool Lookout::intercept(Job& job, Turn kind) noexcept try {
  ThreadLog* const log = own_log();
  if (std::exchange(passing_through, false) || log == nullptr) return false;
  OpenTurn turn;
  if (kind == Turn::kOfTask) turn = {&job, static_cast<TaskState&>(job).name()};
  log->open(turn);
  passing_through = true;
  job.run();
  passing_through = false;
  log->close(turn);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void Lookout::on_wake(const Job& job) noexcept {
  if (store_.load() == nullptr) return;
  if (ThreadLog* const log = own_log()) log->note_wake(job);
}

void Lookout::on_offer() noexcept {
  if (ThreadLog* const log = own_log()) log->note_offer();
}

void Lookout::install_if_needed() noexcept {
  current.store(watching_ || store_.load() != nullptr ? this : nullptr);
}

void Lookout::begin_trace(TraceStore& store) {
  const std::lock_guard guard(mutex_);
  if (store_.load() != nullptr) throw std::logic_error("weft: another Trace is recording");
  store_.store(&store);
  install_if_needed();
}

void Lookout::end_trace(TraceStore& store) noexcept {
  const std::lock_guard guard(mutex_);
  if (store_.load() != &store) return;
  store_.store(nullptr);
  install_if_needed();
  for (ThreadLog* const log : logs_) log->flush(store);
}

void Lookout::begin_watch() {
  const std::lock_guard guard(mutex_);
  if (std::exchange(watching_, true)) throw std::logic_error("weft: there is a Watchdog already");
  install_if_needed();
}

void Lookout::end_watch() noexcept {
  const std::lock_guard guard(mutex_);
  watching_ = false;
  install_if_needed();
}

std::vector<Stall> Lookout::new_stalls(std::chrono::nanoseconds limit) {
  std::vector<Stall> stalls;
  const std::lock_guard guard(mutex_);
  for (ThreadLog* const log : logs_) log->add_if_stalled(limit, stalls);
  return stalls;
}

}  // namespace weft::detail
