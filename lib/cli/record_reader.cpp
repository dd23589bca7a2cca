#include "cli/record_reader.hpp"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>
#include <weft/batch/source.hpp>

#include "cli/limits.hpp"
#include "cli/refusal.hpp"

namespace weft::cli {
namespace {

constexpr std::size_t kReadBytes = std::size_t{64} * 1024;

Refusal unreadable(const std::string& name) {
  return Refusal{"cannot read " + name + ": " + std::generic_category().message(errno)};
}

}  // namespace

bool names_descriptor(std::string_view path) {
  return path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/");
}

RecordReader::RecordReader(const std::string& path, std::string delimiter,
                           std::size_t longest_record, bool repeatable)
    : name_(path == "-" ? "stdin" : path),
      delimiter_(std::move(delimiter)),
      longest_record_(longest_record),
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) throw unreadable(name_);
  struct stat status{};
  regular_ = fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode);
  keeps_all_ = repeatable && !regular_;
  if (regular_) origin_ = lseek(file_.get(), 0, SEEK_CUR);
}

std::optional<std::string_view> RecordReader::next(const std::stop_token& stop) {
  for (std::size_t searched = 0;;) {
    const std::string_view pending = std::string_view(buffer_).substr(begin_);
    const std::size_t found = pending.find(delimiter_, searched);
    if (std::min(found, pending.size()) > longest_record_) {
      throw Refusal(
          name_, line_ + 1,
          absl::StrCat("the line is longer than the limit of ", longest_record_ / kMiB, " MiB"));
    }
    if (found != std::string_view::npos || ended_) {
      if (pending.empty()) return std::nullopt;
      const std::size_t size =
          found == std::string_view::npos ? pending.size() : found + delimiter_.size();
      begin_ += size;
      ++line_;
      return pending.substr(0, size);
    }
    searched = pending.size() - std::min(pending.size(), delimiter_.size() - 1);
    read_more(stop);
  }
}

void RecordReader::rewind() {
  begin_ = 0;
  line_ = 0;
  if (keeps_all_) return;
  buffer_.clear();
  ended_ = false;
  if (lseek(file_.get(), origin_, SEEK_SET) < 0) throw unreadable(name_);
}

void RecordReader::read_more(const std::stop_token& stop) {
  if (!keeps_all_) {
    buffer_.erase(0, std::exchange(begin_, 0));
  } else if (buffer_.size() > kMostHeldBytes) {
    throw Refusal(absl::StrCat(name_, " must be read more than once and is over the limit of ",
                               kMostHeldBytes / kMiB, " MiB for a pipe: save it to a file"));
  }
  if (!regular_ && !batch::wait_readable(file_.get(), stop)) throw ReadStopped();
  std::array<char, kReadBytes> chunk;
  const ssize_t count = read(file_.get(), chunk.data(), chunk.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN) throw unreadable(name_);
  if (count > 0) buffer_.append(chunk.data(), static_cast<std::size_t>(count));
  ended_ = count == 0;
}

}  // namespace weft::cli
