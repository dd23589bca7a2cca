#include "batch/job_log.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "batch/disk_queue.hpp"
#include "batch/files.hpp"

namespace weft::batch {
namespace {

constexpr std::string_view kHeader =
    "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand";

std::string as_seconds(std::chrono::nanoseconds time) {
  const auto milliseconds = std::chrono::round<std::chrono::milliseconds>(time).count();
  return absl::StrCat(milliseconds / 1000, ".", absl::Dec(milliseconds % 1000, absl::kZeroPad3));
}

std::string row_of(const Record& record) {
  const Ending& ending = record.ending;
  std::string command = record.command;
  std::replace(command.begin(), command.end(), '\n', '\0');
  const int exit_value = ending.timed_out ? -1 : ending.signal != 0 ? 0 : ending.exit_status();
  std::string runtime = as_seconds(record.elapsed);
  runtime.insert(0, 10 - std::min<std::size_t>(runtime.size(), 10), ' ');
  return absl::StrCat(record.sequence, "\t", record.host.empty() ? ":" : record.host, "\t",
                      as_seconds(record.start.time_since_epoch()), "\t", runtime, "\t0\t",
                      record.output_bytes, "\t", exit_value, "\t", ending.signal, "\t", command,
                      "\n");
}

}  // namespace

Coro<> JobLog::begin(bool resuming) {
  if (options_.joblog.empty() || options_.dry_run) co_return;
  const std::string header(kHeader);
  const bool extend = options_.append_joblog || resuming || options_.shard.count > 1;
  channel_ = console_.channel_to(options_.joblog);
  if (channel_) {
    std::error_code no_file;
    const bool has_rows =
        extend && std::filesystem::file_size(options_.joblog, no_file) > 0 && !no_file;
    if (!has_rows) co_await console_.say(header, *channel_);
    co_return;
  }
  file_ = create_file(options_.joblog, extend ? O_APPEND : O_APPEND | O_TRUNC);
  append(header + '\n', /*only_if_empty=*/true);
}

Coro<> JobLog::add(const Record& record, JobOutput& output) {
  if (file_) append(row_of(record));
  if (!channel_) co_return;
  const std::string row = row_of(record);
  co_await output.follow_with(*channel_, row);
}

// Shards may share the file from several hosts, and on NFS only a lock keeps their rows apart.
void JobLog::append(std::string_view text, bool only_if_empty) {
  const int file = file_.get();
  const bool locked = options_.shard.count > 1 && TEMP_FAILURE_RETRY(::flock(file, LOCK_EX)) == 0;
  const absl::Cleanup unlock = [&] {
    if (locked) ::flock(file, LOCK_UN);
  };
  if (only_if_empty && ::lseek(file, 0, SEEK_END) > 0) return;
  if (!write_all(file, text)) throw_cannot("write", options_.joblog);
  synced_ = false;
}

Coro<> JobLog::sync() {
  if (options_.journal.empty() || std::exchange(synced_, true)) co_return;
  std::vector<std::string> paths{options_.joblog};
  co_await force_to_disk(std::move(paths));
}

}  // namespace weft::batch
