#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "batch/identity.hpp"
#include "batch/occurrences.hpp"
#include "batch/plan.hpp"
#include "batch/refusal.hpp"

namespace weft::batch {
namespace {

// How far the reader may run ahead. It resumes at half of this, so it wakes once in many jobs.
constexpr std::size_t kReadAheadBytes = std::size_t{256} << 10;
// How many jobs the engine may choose among, when their demands differ.
constexpr std::size_t kOffered = 16;

std::size_t weight_of(const Job& job) {
  std::size_t bytes = sizeof(Work) + (job.input ? job.input->size() : 0);
  for (const std::string& word : job.arguments) bytes += sizeof(std::string) + word.size();
  return bytes;
}

// The source is read on a thread that also settles what need not run, so that neither a blocked
// read nor a million finished jobs hold up the engine.
class StreamPlan final : public Plan {
 public:
  StreamPlan(JobSource& source, const Options& options) : source_(source), options_(options) {}

  void begin(PlanContext context) override {
    context_.emplace(std::move(context));
    reader_ = std::jthread([this](const std::stop_token& stop) { read_all(stop); });
  }

  void advance() override {
    const std::scoped_lock lock(mutex_);
    while (!read_.empty() && offered_.size() < kOffered) {
      const std::uint64_t sequence = read_.front().record.sequence;
      context_->ready.push(sequence, 0, read_.front().job.uses);
      offered_.emplace(sequence, std::move(read_.front()));
      read_.pop_front();
    }
    Progress& progress = context_->progress;
    progress.total = total_;
    progress.reused += std::exchange(reused_, 0);
    progress.failed += std::exchange(failed_before_, 0);
    exhausted_ = ended_ && read_.empty();
    wanted_ = read_.empty();
  }

  Work take(std::uint64_t sequence) override {
    Work work = std::move(offered_.extract(sequence).mapped());
    const std::scoped_lock lock(mutex_);
    bytes_ahead_ -= weight_of(work.job);
    if (bytes_ahead_ <= kReadAheadBytes / 2) room_.notify_one();
    return work;
  }

  void finish(const Record& /*record*/) override {}

  [[nodiscard]] bool exhausted() const override { return exhausted_; }

  [[nodiscard]] std::string error() const override { return exhausted_ ? error_ : std::string(); }

 private:
  void read_all(const std::stop_token& stop) {
    std::string error;
    try {
      directory_names_.emplace(options_.journal);
      while (!stop.stop_requested()) {
        std::optional<Job> job = source_.next(stop);
        if (!job) break;
        consider(std::move(*job), stop);
      }
    } catch (const std::exception& failure) {
      error = failure.what();
    }
    std::unique_lock lock(mutex_);
    if (error.empty()) total_ = in_shard_;
    error_ = std::move(error);
    ended_ = true;
    lock.unlock();
    context_->wake();
  }

  void consider(Job job, const std::stop_token& stop) {
    check_runnable(job);
    check_demand(job, options_);
    Record record{.sequence = ++sequence_};
    // Counting occurrences takes memory for every job, so it is done only where it matters.
    if (!options_.journal.empty() || options_.shard.count > 1) {
      const JobId content = content_of(job);
      const JobId key = Hasher().add(content).add(job.directory).id();
      const std::uint64_t occurrence = occurrences_.next(key);
      const Shard& shard = options_.shard;
      if (((content.low % shard.count) + occurrence) % shard.count + 1 != shard.number) return;
      record.id =
          Hasher().add(content).add((*directory_names_)(job.directory)).add(occurrence).id();
    }
    ++in_shard_;
    const History::Entry* result = context_->history.result(record.id);
    const bool settled = result != nullptr && History::stands(*result, job, 0);
    const auto total = options_.shard.count == 1 ? source_.total() : std::nullopt;

    std::unique_lock lock(mutex_);
    total_ = total;
    if (settled) {
      ++(result->state == State::kSucceeded ? reused_ : failed_before_);
      return;
    }
    bytes_ahead_ += weight_of(job);
    read_.push_back({std::move(job), std::move(record)});
    if (std::exchange(wanted_, false)) {
      lock.unlock();
      context_->wake();
      lock.lock();
    }
    if (bytes_ahead_ < kReadAheadBytes) return;
    room_.wait(lock, stop, [this] { return bytes_ahead_ <= kReadAheadBytes / 2; });
  }

  JobSource& source_;
  const Options& options_;
  std::optional<PlanContext> context_;

  // The engine's.
  std::map<std::uint64_t, Work> offered_;
  bool exhausted_ = false;

  // The reader's.
  Occurrences occurrences_;
  std::optional<DirectoryNames> directory_names_;
  std::uint64_t sequence_ = 0;
  std::uint64_t in_shard_ = 0;

  // Shared, under the mutex.
  std::mutex mutex_;
  std::condition_variable_any room_;
  std::deque<Work> read_;
  std::size_t bytes_ahead_ = 0;
  std::optional<std::uint64_t> total_;
  std::uint64_t reused_ = 0;
  std::uint64_t failed_before_ = 0;
  std::string error_;
  bool ended_ = false;
  bool wanted_ = true;

  std::jthread reader_;  // Last, so that it is joined before the rest is destroyed.
};

}  // namespace

std::unique_ptr<Plan> plan_stream(JobSource& source, const Options& options) {
  return std::make_unique<StreamPlan>(source, options);
}

}  // namespace weft::batch
