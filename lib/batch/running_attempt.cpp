#include "batch/running_attempt.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

namespace weft::batch {
namespace {

constexpr std::size_t kStderrTail = 2048;

std::string shell_spelling(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && std::all_of(word.begin(), word.end(), [](char letter) {
      return absl::ascii_isalnum(static_cast<unsigned char>(letter)) ||
             std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
    });
    if (!line.empty()) line += ' ';
    line += plain ? word : "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
  }
  return line;
}

std::string message_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& exception) {
    if (*exception.what() != '\0') return exception.what();
  } catch (...) {
  }
  return "it threw an exception";
}

Coro<> call_job(const Job& job, JobContext& context) { co_await job.coroutine(context); }

}  // namespace

RunningAttempt::RunningAttempt(Work& work, const Grant& grant, JobOutput& output,
                               const Options& options)
    : job_(work.job),
      record_(work.record),
      grant_(grant),
      output_(output),
      options_(options),
      paused_before_(output.paused()) {
  ++record_.attempts;
  record_.host = grant.site->free.host;
  record_.slot = grant.slot;
  record_.start = wall_now();
  record_.elapsed = {};
  record_.ending = {};
  record_.output_bytes = 0;
  record_.stderr_tail.clear();
  try {
    prepare();
  } catch (const std::exception& obstacle) {
    record_.ending.problem = obstacle.what();
    output_.begin_attempt({});
  }
}

void RunningAttempt::prepare() {
  command_ = {job_.arguments, job_.extra_environment, job_.directory, job_.input, job_.outputs};
  std::erase(command_.outputs, job_.stdout_path);
  for (std::string& word : command_.arguments) grant_.fill_in(word);
  for (std::string& setting : command_.extra_environment) grant_.fill_in(setting);
  grant_.fill_in(command_.directory);
  record_.command = job_.display;
  grant_.fill_in(record_.command);
  if (record_.command.empty()) {
    record_.command = job_.coroutine ? job_.name : shell_spelling(command_.arguments);
  }
  std::string tag = job_.tag;
  grant_.fill_in(tag);
  output_.begin_attempt(std::move(tag));
  if (!options_.dry_run) files_.emplace(job_, record_.sequence);
}

Coro<Fate::Kind> RunningAttempt::run(Loop& loop, const ExecutorSource& executor) {
  if (stop_ != Stop::kNone) co_return Fate::Kind::kStopped;
  if (!record_.ending.ok()) co_return Fate::Kind::kEnded;
  if (options_.dry_run) {
    const std::string line = record_.command + '\n';
    co_await output_.write(Channel::kOut, line);
    co_return Fate::Kind::kEnded;
  }

  start_ = Clock::now();
  if (!job_.timeout.endless()) watch_timeout(loop);
  const absl::Cleanup disarm = [this] {
    if (timer_) timer_->cancel();
  };
  Coro<Fate> running = job_.coroutine ? run_coroutine(executor()) : grant_.site->place->run(*this);
  Fate fate = co_await std::move(running);
  if (write_failure_) std::rethrow_exception(write_failure_);

  record_.elapsed = Clock::now() - start_;
  record_.ending = std::move(fate.ending);
  // Part of a recalled attempt's output may be gone, even if it ended before the stop reached it.
  if (stop_ == Stop::kRecall) co_return Fate::Kind::kStopped;
  if (fate.kind == Fate::Kind::kStopped && stop_ == Stop::kTimeout) {
    record_.ending.timed_out = true;
  } else if (fate.kind != Fate::Kind::kEnded) {
    co_return fate.kind;
  }
  if (record_.ending.ok()) {
    files_->commit();
    record_.stderr_tail.clear();
  }
  co_return Fate::Kind::kEnded;
}

void RunningAttempt::watch_timeout(Loop& loop) {
  const Duration used = (Clock::now() - start_) - (output_.paused() - paused_before_);
  const Duration left = length_of(job_.timeout) - std::max(used, Duration::zero());
  if (timer_ && left <= Duration::zero()) {
    stop(Stop::kTimeout);
    return;
  }
  // While it is paused with little time left, this would otherwise spin.
  const Duration least = timer_ ? Duration(std::chrono::milliseconds(5)) : Duration::zero();
  timer_ = loop.call_later(std::max(left, least), [this, &loop] { watch_timeout(loop); });
}

void RunningAttempt::stop(Stop reason) {
  stop_ = std::max(stop_, reason);
  if (reason == Stop::kRecall) output_.abandon();
  stop_source_.request_stop();
}

Coro<> RunningAttempt::write(Channel channel, std::string_view bytes) {
  if (write_failure_ || bytes.empty()) co_return;
  if (channel == Channel::kOut) {
    record_.output_bytes += bytes.size();
  } else {
    std::string& tail = record_.stderr_tail;
    tail += bytes.substr(bytes.size() - std::min(bytes.size(), kStderrTail));
    tail.erase(0, tail.size() - std::min(tail.size(), kStderrTail));
  }
  try {
    if (files_->write(channel, bytes)) co_await output_.write(channel, bytes);
  } catch (const std::exception&) {
    write_failure_ = std::current_exception();
    stop(Stop::kRecall);
  }
}

std::size_t RunningAttempt::splice_from(Channel channel, int pipe) {
  const std::size_t moved = channel == Channel::kOut ? output_.splice_stdout(pipe) : 0;
  record_.output_bytes += moved;
  return moved;
}

Coro<Fate> RunningAttempt::run_coroutine(Executor executor) {
  JobContext context{
      .attempt = record_.attempts, .slot = grant_.slot, .tokens = grant_.joined_tokens()};
  Task<> task = executor.create_task(call_job(job_, context));
  const std::stop_callback on_stop(stop_token(), [&task] { task.cancel(); });
  const Outcome<void> outcome = co_await settle(task);
  Fate fate;
  if (stop_ != Stop::kNone && !outcome.ok()) {
    fate.kind = Fate::Kind::kStopped;
  } else if (!outcome.ok()) {
    fate.ending.problem = outcome.cancelled() ? "cancelled" : message_of(outcome.exception());
  } else {
    check_outputs(command_, fate.ending);
  }
  co_await write(Channel::kOut, context.out);
  co_await write(Channel::kErr, context.err);
  co_return fate;
}

}  // namespace weft::batch
