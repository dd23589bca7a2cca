// The life of one job, from its first start to its record.

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "batch/engine.hpp"
#include "batch/identity.hpp"

namespace weft::batch {
namespace {

constexpr std::size_t kFailuresKept = 100;
constexpr std::chrono::milliseconds kPauseWhenBusy{20};

bool deserves_retry(const Retry& retry, const Record& record) {
  if (record.ending.ok() || record.attempts >= retry.attempts) return false;
  return retry.on.empty() ||
         std::find(retry.on.begin(), retry.on.end(), record.ending.exit_status()) != retry.on.end();
}

Duration back_off(const Retry& retry, std::uint32_t attempts_made) {
  const int factor = 1 << std::min<std::uint32_t>(attempts_made - 1, 6);
  return std::min(length_of(retry.delay), Duration::max() / factor) * factor;
}

}  // namespace

Engine::ActiveJob::ActiveJob(Work taken, Engine& engine)
    : work(std::move(taken)), output(engine.console_, work.record.sequence, [this, &engine] {
        return engine.may_stream(*this);
      }) {
  work.record.name = work.job.name;
  work.record.values = std::move(work.job.values);
}

Coro<> Engine::run_job(ActiveJob& job) {
  Record& record = job.work.record;
  bool has_result = false;
  try {
    record.stamp = stamp_of(job.work.job, record.stamp);
    has_result = co_await make_attempts(job);
  } catch (const std::exception& failure) {
    fail(failure);
  }
  release(job);
  if (has_result) {
    count(record);
  } else {
    left_unfinished_ = true;
    job.output.abandon();
  }

  ++delivering_;
  try {
    if (has_result) co_await logbook_.secure(job.work.job, record);
  } catch (const std::exception& failure) {
    fail(failure);
    has_result = false;  // It gets no record, but its output is not lost.
  }
  try {
    co_await job.output.deliver();
    if (has_result) {
      publish(record);
      co_await job_log_.add(record, job.output);
    }
  } catch (const std::exception& failure) {
    fail(failure);
  }
  --delivering_;
  active_.erase(std::uint64_t{record.sequence});
  changed_.set();
}

// Returns false if the run ends before the job has a result.
Coro<bool> Engine::make_attempts(ActiveJob& job) {
  Record& record = job.work.record;
  const Retry& retry = job.work.job.retry;
  while (!draining_) {
    const Fate::Kind fate = co_await attempt_once(job);
    release(job);
    if (fate == Fate::Kind::kEnded) {
      throttle_.note_progress();
      if (!deserves_retry(retry, record)) co_return true;
    }
    // Grouped output is the last attempt's, and what has been written cannot be taken back.
    if (job.output.has_streamed() && !draining_) {
      if (fate != Fate::Kind::kEnded) record.ending = {.problem = "it was lost in mid-output"};
      warn("job " + std::to_string(record.sequence) +
           " is not tried again, since there was no room to hold back its output");
      co_return true;
    }
    Duration delay{};
    if (fate == Fate::Kind::kEnded) {
      delay = back_off(retry, record.attempts);
    } else {
      --record.attempts;
    }
    if (fate == Fate::Kind::kBusy) {
      if (!throttle_.note_shortage(running_)) {
        throw Error("cannot start a job: " + record.ending.problem);
      }
      delay = kPauseWhenBusy;
    }
    if (draining_) break;
    co_await job.output.end_attempt();
    co_await await_grant(job, delay);
  }
  co_return false;
}

Coro<Fate::Kind> Engine::attempt_once(ActiveJob& job) {
  const Record& record = job.work.record;
  RunningAttempt attempt(job.work, *job.grant, job.output, options_);
  job.attempt = &attempt;
  const absl::Cleanup ended = [&job] { job.attempt = nullptr; };
  // Before anything runs: from here on, an earlier success no longer vouches for the outputs.
  logbook_.write(record);
  const bool has_files = !job.work.job.outputs.empty() || !job.work.job.stdout_path.empty();
  if (has_files && logbook_.may_vouch_for(record)) co_await logbook_.sync();
  if (options_.observer != nullptr) options_.observer->on_start(record);
  if (options_.echo) co_await console_.say(record.command);
  if (job.grant->site->removed) co_return Fate::Kind::kLost;
  co_return co_await attempt.run(loop_, executor_);
}

// Returns with a grant, or once the run drains.
Coro<> Engine::await_grant(ActiveJob& job, Duration delay) {
  if (draining_) co_return;
  job.granted.clear();
  if (delay > Duration::zero()) {
    const Handle alarm = loop_.call_later(delay, [&job] { job.granted.set(); });
    co_await job.granted.wait();
    alarm.cancel();
    job.granted.clear();
  }
  if (draining_) co_return;
  job.queued = true;
  ready_.push(job.work.record.sequence, kRetryUrgency, job.work.job.uses);
  changed_.set();
  co_await job.granted.wait();
}

void Engine::release(ActiveJob& job) {
  if (!job.grant) return;
  allocator_.give_back(job.work.job.uses, *std::exchange(job.grant, std::nullopt));
  --running_;
  changed_.set();
}

// This does not wait for the job's output, which may be held up by other jobs.
void Engine::count(Record& record) {
  const bool succeeded = record.ending.ok();
  record.state = succeeded ? State::kSucceeded : State::kFailed;
  ++(succeeded ? summary_.progress.succeeded : summary_.progress.failed);
  if (!succeeded && summary_.failures.size() < kFailuresKept) summary_.failures.push_back(record);
  plan_->finish(record);
  if (summary_.halt_status) return;
  summary_.halt_status = halt_.count(record.ending, summary_.progress.total);
  if (!summary_.halt_status) return;
  drain();
  if (options_.halt.when == Halt::When::kNow) stop();
}

void Engine::publish(const Record& record) {
  logbook_.write(record);
  if (options_.observer != nullptr) options_.observer->on_finish(record);
}

// Grouped output can be written before its job ends only if the attempt is sure to count, if no
// resume would write it again, and if no other job has to wait for it.
bool Engine::may_stream(const ActiveJob& job) const {
  const Job& spec = job.work.job;
  const bool sure_to_count = job.work.record.attempts >= spec.retry.attempts &&
                             options_.cluster == nullptr && options_.min_free_memory == 0 &&
                             options_.halt.when != Halt::When::kNow;
  const bool only_one = active_.size() == 1 && (all_started() || options_.slots == 1);
  return sure_to_count && options_.journal.empty() && spec.timeout.endless() &&
         (only_one || (options_.keep_order && !options_.echo));
}

}  // namespace weft::batch
