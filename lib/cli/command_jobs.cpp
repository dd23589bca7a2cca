#include "cli/command_jobs.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <utility>

#include "cli/batcher.hpp"
#include "cli/block_reader.hpp"
#include "cli/command_template.hpp"
#include "cli/inputs.hpp"
#include "cli/limits.hpp"
#include "cli/path_names.hpp"

namespace weft::cli {
namespace {

// What journals know the template by: its text, and whatever changes the meaning of that text.
std::string recipe_of(const std::string& source, const Vocabulary& vocabulary, bool repeat_words) {
  std::vector<std::string> parts{source, vocabulary.all, repeat_words ? "-X" : ""};
  parts.insert(parts.end(), vocabulary.columns.begin(), vocabulary.columns.end());
  return absl::StrJoin(parts, "\n");
}

// Turns the values of one job after another into jobs.
class JobMaker {
 public:
  JobMaker(const Settings& settings, const Vocabulary& vocabulary)
      : settings_(settings),
        names_(vocabulary.columns),
        shell_(settings.shell),
        source_(settings.quote ? quote_words(settings.command, vocabulary, shell_.dialect)
                               : absl::StrJoin(settings.command, " ")),
        recipe_(recipe_of(source_, vocabulary, settings.repeat_words)),
        command_(source_, vocabulary, shell_,
                 {.append_values = !settings.pipe, .repeat_words = settings.repeat_words}),
        workdir_(settings.workdir.value_or(""), vocabulary),
        results_(settings.results.value_or(""), vocabulary) {
    results_.forbid_granted("--results");
    if (settings.run.slots == 0) workdir_.forbid_granted("--workdir with -j0");
    if (settings.tag == "{}") {
      tag_ = Pattern(settings.pipe ? "{#}\t" : "{}\t", {});
    } else if (settings.tag) {
      tag_ = Pattern(absl::StrReplaceAll(*settings.tag, {{"\\t", "\t"}, {"\\033", "\033"}}) + '\t',
                     vocabulary);
    }
  }

  [[nodiscard]] const CommandTemplate& command() const { return command_; }

  [[nodiscard]] std::size_t columns_needed() const {
    return std::max({command_.pattern().columns_needed(), tag_.columns_needed(),
                     workdir_.columns_needed(), results_.columns_needed()});
  }

  batch::Job make(Row cells) {
    const Values values{.cells = cells, .sequence = ++made_};
    batch::Job job;
    job.display = command_.script(values);
    job.arguments = command_.arguments(job.display);
    job.recipe = recipe_;
    job.tag = tag_.fill(values);
    job.directory = workdir_.fill(values);
    if (!job.directory.empty() && !settings_.run.dry_run) create_workdir(job.directory);
    if (settings_.results) set_result_files(values, job);
    settings_.policy.apply_to(job);
    job.values = std::move(cells);
    return job;
  }

 private:
  void create_workdir(const std::string& directory) const {
    const bool per_slot = directory.find(batch::granted_slot()) != std::string::npos;
    for (std::uint32_t slot = 1; slot <= (per_slot ? settings_.run.slots : 1); ++slot) {
      // If this fails, so does the job, which then says why.
      std::error_code ignored;
      std::filesystem::create_directories(
          absl::StrReplaceAll(directory, {{batch::granted_slot(), std::to_string(slot)}}), ignored);
    }
  }

  void set_result_files(const Values& values, batch::Job& job) const {
    std::string stem = results_.fill(values);
    if (results_.holes.empty()) {
      stem += '/' + (values.cells.empty() ? std::to_string(values.sequence)
                                          : results_folder(names_, values.cells));
      stem += '/';
    }
    const bool folder = stem.ends_with('/');
    job.stdout_copy = stem + (folder ? "stdout" : "");
    job.stderr_copy = stem + (folder ? "stderr" : ".err");
    job.sequence_copy = stem + (folder ? "seq" : ".seq");
  }

  const Settings& settings_;
  std::vector<std::string> names_;
  const Shell& shell_;
  std::string source_;
  std::string recipe_;
  CommandTemplate command_;
  Pattern workdir_;
  Pattern results_;
  Pattern tag_;
  std::uint64_t made_ = 0;
};

BatchShape batch_shape(const Settings& settings) {
  BatchShape shape{.rows = settings.rows_per_job};
  if (!shape.rows && !settings.fill_command_line) shape.rows = 1;
  if (const std::size_t shards = settings.run.shard.count; shards > 1) {
    // Every shard must form the same batches, so nothing about its machine may shape them.
    constexpr std::size_t kSlotsPerShard = 64;
    shape.slots = shards * kSlotsPerShard;
  } else {
    shape.slots = settings.run.slots == 0 ? SIZE_MAX : std::size_t{settings.run.slots};
    shape.bytes = room_for_command_line();
  }
  return shape;
}

Vocabulary vocabulary_of(const Settings& settings, const Inputs& inputs) {
  Vocabulary vocabulary{
      .all = settings.all_placeholder, .named = settings.table.header, .columns = inputs.names()};
  const std::size_t rows = batch_shape(settings).rows.value_or(0);
  if (const auto width = inputs.width(); width && rows > 0) vocabulary.width = *width * rows;
  return vocabulary;
}

class RowJobs final : public batch::JobSource {
 public:
  explicit RowJobs(const Settings& settings)
      : inputs_(settings.sources, settings.table, settings.link),
        maker_(settings, vocabulary_of(settings, inputs_)),
        batcher_(inputs_, maker_.command(), batch_shape(settings)) {
    const std::optional<std::size_t> rows = batch_shape(settings).rows;
    if (rows == 1) inputs_.require_columns(maker_.columns_needed());
    const std::optional<std::uint64_t> combinations = inputs_.check();
    // Longer batches may be cut short by the limit on a command line.
    if (rows && *rows <= 1) total_ = combinations;
  }

  std::optional<batch::Job> next(const std::stop_token& stop) override try {
    std::optional<Row> cells = batcher_.next(stop);
    if (!cells) return std::nullopt;
    return maker_.make(std::move(*cells));
  } catch (const ReadStopped&) {
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::uint64_t> total() const override { return total_; }

 private:
  Inputs inputs_;
  JobMaker maker_;
  Batcher batcher_;
  std::optional<std::uint64_t> total_;
};

class BlockJobs final : public batch::JobSource {
 public:
  explicit BlockJobs(const Settings& settings)
      : maker_(settings, {.all = settings.all_placeholder, .width = 0}),
        blocks_(settings.sources.front().path.value_or("-"),
                settings.table.delimiter.value_or("\n"),
                {.bytes = settings.block_bytes.value_or(kMiB),
                 .records = settings.rows_per_job,
                 .header = settings.table.header,
                 .csv = settings.table.csv}) {}

  std::optional<batch::Job> next(const std::stop_token& stop) override try {
    std::optional<std::string> block = blocks_.next(stop);
    if (!block) return std::nullopt;
    batch::Job job = maker_.make({});
    job.input = std::move(block);
    return job;
  } catch (const ReadStopped&) {
    return std::nullopt;
  }

 private:
  JobMaker maker_;
  BlockReader blocks_;
};

// Reads another source to its end first, to learn the total.
class CountedJobs final : public batch::JobSource {
 public:
  explicit CountedJobs(batch::JobSource& source) {
    constexpr std::size_t kMostCounted = 1'000'000;
    std::size_t bytes = 0;
    while (std::optional<batch::Job> job = source.next({})) {
      bytes += job->display.size() + (job->input ? job->input->size() : 0);
      jobs_.push_back(std::move(*job));
      if (jobs_.size() > kMostCounted || bytes > kMostHeldBytes) {
        throw Refusal(
            "--halt with a percentage holds all jobs in memory to count them, and these are over "
            "the limit. Give a number of jobs, or read one job a line from a file");
      }
    }
    total_ = jobs_.size();
  }

  std::optional<batch::Job> next(const std::stop_token& /*stop*/) override {
    if (jobs_.empty()) return std::nullopt;
    batch::Job job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  [[nodiscard]] std::optional<std::uint64_t> total() const override { return total_; }

 private:
  std::deque<batch::Job> jobs_;
  std::uint64_t total_ = 0;
};

}  // namespace

std::unique_ptr<batch::JobSource> command_jobs(const Settings& settings) {
  std::unique_ptr<batch::JobSource> jobs;
  if (settings.pipe) {
    jobs = std::make_unique<BlockJobs>(settings);
  } else {
    jobs = std::make_unique<RowJobs>(settings);
  }
  if (settings.run.halt.percent > 0 && !jobs->total()) return std::make_unique<CountedJobs>(*jobs);
  return jobs;
}

}  // namespace weft::cli
