#include "batch/engine.hpp"

#include <csignal>

#include "batch/interrupts.hpp"
#include "batch/local_place.hpp"

namespace weft::batch {
namespace {

constexpr std::chrono::milliseconds kTick{200};

// The most work that a power cut undoes. A shorter run does not wait for the disk at all.
constexpr std::chrono::seconds kSyncInterval{1};

// Bounds on the jobs that have started and are not running, which keep memory flat.
constexpr std::size_t kMostDelivering = 64;
constexpr std::size_t kMostDeliveringInOrder = 2048;
constexpr std::size_t kMostIdle = 10'000;

}  // namespace

Engine::Engine(Loop& loop, std::unique_ptr<Plan> plan, const Options& options,
               ExecutorSource executor)
    : loop_(loop),
      options_(options),
      executor_(std::move(executor)),
      console_(options),
      logbook_(options),
      job_log_(options, console_),
      allocator_(options.resources),
      throttle_(options),
      halt_(options.halt),
      plan_(std::move(plan)) {}

Coro<Summary> Engine::run() {
  co_await await_lease();
  if (interrupted_) co_return summary_;
  co_await job_log_.begin(logbook_.resuming());
  logbook_.begin();
  if (const std::uint64_t damaged = logbook_.newly_damaged(); damaged > 0) {
    warn(options_.journal + " has " + std::to_string(damaged) +
         " torn or damaged record(s); the jobs that they were for will run again");
  }

  std::optional<SignalSet> signals;
  std::vector<Task<>> helpers;
  LocalMachine machine(options_, console_.suspended());
  Cluster& cluster = options_.cluster != nullptr && !options_.dry_run ? *options_.cluster : machine;
  if (options_.cancel_on_signal) signals.emplace(heeded({SIGINT, SIGTERM, SIGHUP, SIGQUIT}));
  plan_->begin({logbook_.history(), ready_, summary_.progress,
                [this](const Record& record) { publish(record); }, [this] { changed_.set(); }});
  helpers.push_back(create_task(supervise(tick())));
  helpers.push_back(create_task(supervise(keep_synced())));
  helpers.push_back(create_task(supervise(cluster.serve(*this))));
  if (signals) helpers.push_back(create_task(supervise(obey_signals(*signals))));

  co_await schedule();

  for (Task<>& helper : helpers) {
    helper.cancel();
    [[maybe_unused]] const Outcome<> ended = co_await settle(helper);
  }
  co_await schedule();  // The cluster may have had last words.
  if (summary_.error.empty() && !draining_) summary_.error = plan_->error();
  summary_.complete = all_started() && !left_unfinished_ && plan_->error().empty();
  summary_.progress.elapsed = Clock::now() - start_;
  try {
    logbook_.end(summary_.complete);
    if (summary_.progress.elapsed >= kSyncInterval) co_await sync_records();
  } catch (const std::exception& failure) {
    fail(failure);
  }
  co_return summary_;
}

Coro<> Engine::await_lease() {
  for (int tries = 0; !interrupted_ && !logbook_.try_lease(); ++tries) {
    if (tries == 200) {
      co_await console_.say("weft: waiting for the last run's processes to end");
    }
    co_await sleep(std::chrono::milliseconds(5));
  }
}

Coro<> Engine::schedule() {
  for (;;) {
    changed_.clear();
    try {
      step();
    } catch (const std::exception& failure) {
      fail(failure);
    }
    if (active_.empty() && warnings_ == 0 && (draining_ || all_started())) co_return;
    co_await changed_.wait();
  }
}

void Engine::step() {
  if (interrupted_) {
    console_.lose_patience();
    stop();
  }
  if (stopping_ && !summary_.error.empty()) return;
  plan_->advance();
  const std::optional<std::uint64_t>& total = summary_.progress.total;
  if (total && std::exchange(recorded_total_, total) != total) logbook_.write_total(*total);
  dispatch();
}

bool Engine::takes_new_jobs() const {
  const std::size_t most = options_.keep_order ? kMostDeliveringInOrder : kMostDelivering;
  return !console_.congested() && delivering_ < most + running_ &&
         active_.size() - running_ < kMostIdle + running_;
}

void Engine::dispatch() {
  while (!draining_ && !ready_.empty() && throttle_.allows_start(running_)) {
    std::optional<ReadyQueue::Admission> admitted =
        ready_.admit(allocator_, takes_new_jobs() ? 0 : kRetryUrgency, /*thorough=*/running_ == 0);
    if (!admitted) {
      resolve_deadlock();
      return;
    }
    ++running_;
    if (const auto next = throttle_.note_start()) loop_.call_at(*next, [this] { changed_.set(); });
    if (const auto found = active_.find(admitted->sequence); found != active_.end()) {
      ActiveJob& job = *found->second;
      job.grant = std::move(admitted->grant);
      job.queued = false;
      job.granted.set();
    } else {
      auto job = std::make_unique<ActiveJob>(plan_->take(admitted->sequence), *this);
      job->grant = std::move(admitted->grant);
      create_task(run_job(*active_.emplace(admitted->sequence, std::move(job)).first->second));
      if (ready_.empty()) plan_->advance();
    }
  }
}

// Something is ready and did not fit. That lasts for ever if nothing will give anything back.
void Engine::resolve_deadlock() {
  const JobOutput* earliest = console_.earliest();
  const bool earliest_is_queued = earliest != nullptr && active_.at(earliest->sequence())->queued;
  if (running_ > 0 && console_.held_back() == running_ && earliest_is_queued) {
    // Every running job waits for the earliest one's output, and that one waits for their slots.
    ActiveJob* job = recall_youngest();
    if (job != nullptr && job->output.withdraw()) {
      warn("job " + std::to_string(job->output.sequence()) + " will start over, so that job " +
           std::to_string(earliest->sequence()) + ", whose output is next, can try again");
    }
  }
  if (no_more_places_ && running_ == 0 && (active_.empty() || earliest_is_queued)) {
    throw Error(allocator_.has_places()
                    ? std::to_string(ready_.size()) + " job(s) ask for more than any machine has"
                    : "no machine is left to run jobs on");
  }
}

Coro<> Engine::tick() {
  for (;;) {
    co_await propagate(sleep(kTick));
    throttle_.relax();
    if (running_ > 1 && throttle_.memory_is_critical()) recall_youngest();
    if (auto reason =
            throttle_.explain_standstill(running_ == 0 && !ready_.empty() && !draining_)) {
      warn(std::move(*reason));
    }
    changed_.set();
    if (options_.observer == nullptr || !console_.quiet()) continue;
    Progress progress = summary_.progress;
    progress.running = running_;
    progress.elapsed = Clock::now() - start_;
    options_.observer->on_progress(progress);
  }
}

Coro<> Engine::keep_synced() {
  for (;;) {
    co_await propagate(sleep(kSyncInterval));
    co_await propagate(sync_records());
  }
}

Coro<> Engine::sync_records() {
  co_await logbook_.sync();
  co_await job_log_.sync();
}

// It has the least work to lose. While it is being stopped, it stays the youngest.
Engine::ActiveJob* Engine::recall_youngest() {
  ActiveJob* youngest = nullptr;
  for (const auto& [sequence, job] : active_) {
    if (job->attempt == nullptr || job->output.has_streamed()) continue;
    if (youngest == nullptr || job->work.record.start > youngest->work.record.start) {
      youngest = job.get();
    }
  }
  if (youngest != nullptr) youngest->attempt->stop(RunningAttempt::Stop::kRecall);
  return youngest;
}

Coro<> Engine::obey_signals(SignalSet& signals) {
  summary_.signal = co_await propagate(signals.next());
  interrupt();
  co_await die_if_repeated(signals);  // The keepers then kill their jobs at once.
}

Coro<> Engine::supervise(Coro<> helper) {
  try {
    const Outcome<> outcome = co_await settle(std::move(helper));
    if (!outcome.cancelled()) outcome.value();
  } catch (const std::exception& failure) {
    fail(failure);
  }
}

void Engine::interrupt() {
  interrupted_ = true;
  changed_.set();
}

void Engine::fail(const std::exception& failure) {
  if (summary_.error.empty() && summary_.signal == 0) {
    if (dynamic_cast<const BrokenPipe*>(&failure) != nullptr) {
      summary_.signal = SIGPIPE;
    } else {
      summary_.error = failure.what();
    }
  }
  left_unfinished_ = true;
  stop();
}

void Engine::add(Place& place, Capacity capacity) {
  allocator_.add(place, std::move(capacity));
  changed_.set();
}

void Engine::remove(Place& place) {
  allocator_.remove(place);
  changed_.set();
}

void Engine::close() {
  no_more_places_ = true;
  changed_.set();
}

void Engine::drain() {
  if (std::exchange(draining_, true)) return;
  for (const auto& [sequence, job] : active_) job->granted.set();
  changed_.set();
}

void Engine::stop() {
  if (std::exchange(stopping_, true)) return;
  drain();
  for (const auto& [sequence, job] : active_) {
    if (job->attempt != nullptr) job->attempt->stop(RunningAttempt::Stop::kRecall);
  }
}

void Engine::warn(std::string message) {
  ++warnings_;
  create_task(say_warning(std::move(message)));
}

Coro<> Engine::say_warning(std::string message) {
  co_await supervise(console_.say("weft: warning: " + message));
  --warnings_;
  changed_.set();
}

}  // namespace weft::batch
