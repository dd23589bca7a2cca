#include "batch/output_files.hpp"

#include <fcntl.h>

#include "batch/files.hpp"

namespace weft::batch {

void check_outputs(const Command& command, Ending& ending) {
  for (const std::string& output : command.outputs) {
    if (ending.ok() && !exists_in(command.directory, output)) {
      ending.problem = "it did not write " + output;
    }
  }
}

OutputFiles::OutputFiles(const Job& job, std::uint64_t sequence) : job_(job) {
  if (!job.stdout_path.empty()) staged_.emplace(path_in(job.directory, job.stdout_path));
  if (!job.stdout_copy.empty()) copies_[0] = create_file(job.stdout_copy, O_TRUNC);
  if (!job.stderr_copy.empty()) copies_[1] = create_file(job.stderr_copy, O_TRUNC);
  if (!job.sequence_copy.empty() &&
      !write_all(create_file(job.sequence_copy, O_TRUNC).get(), std::to_string(sequence))) {
    throw_cannot("write", job.sequence_copy);
  }
}

bool OutputFiles::write(Channel channel, std::string_view bytes) {
  const Descriptor& copy = copies_[static_cast<std::size_t>(channel)];
  if (copy && !write_all(copy.get(), bytes)) {
    throw_cannot("write", channel == Channel::kOut ? job_.stdout_copy : job_.stderr_copy);
  }
  if (channel != Channel::kOut || !staged_) return !copy;
  staged_->write(bytes);
  return false;
}

void OutputFiles::commit() {
  if (staged_) staged_->commit();
}

}  // namespace weft::batch
