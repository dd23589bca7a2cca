#include "batch/disk_queue.hpp"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <set>
#include <system_error>
#include <thread>
#include <utility>
#include <weft/batch/job.hpp>
#include <weft/weft.hpp>

#include "batch/files.hpp"

namespace weft::batch {
namespace {

// Opening a FIFO or a device can have effects of its own. Empty, with errno at 0, for those and for
// a file that a later job has removed.
Descriptor open_to_sync(const std::string& path, struct stat& status) {
  const bool found = ::stat(path.c_str(), &status) == 0;
  const bool special = found && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
  Descriptor file(special ? -1 : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (special || errno == ENOENT) errno = 0;
  return file;
}

void check_synced(int result, const std::string& path) {
  // Those two mean that the file system has no such operation.
  if (result != 0 && errno != EINVAL && errno != EROFS) throw_cannot("write", path);
}

void sync_files(const std::vector<std::string>& paths) {
  struct stat status{};
  // With all the writes under way, the first wait does most of the others' work.
  for (const std::string& path : paths) {
    if (const Descriptor file = open_to_sync(path, status)) {
      ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    }
  }
  std::set<std::string> folders;
  std::set<dev_t> synced_whole;
  for (const std::string& path : paths) {
    const Descriptor file = open_to_sync(path, status);
    if (!file && errno != 0) return ::sync();  // Unreadable, or no descriptor is left.
    if (!file || synced_whole.contains(status.st_dev)) continue;
    if (S_ISDIR(status.st_mode)) {
      // It may hold any number of files. A failure here could be any program's.
      ::syncfs(file.get());
      synced_whole.insert(status.st_dev);
    } else {
      check_synced(::fdatasync(file.get()), path);
      folders.insert(std::filesystem::path(path).parent_path() / ".");
    }
  }
  for (const std::string& path : folders) {
    if (const Descriptor folder = open_to_sync(path, status)) {
      check_synced(::fsync(folder.get()), path);
    }
  }
}

}  // namespace

// Not `to_thread`, whose threads would outlast the run, and be there when its caller forks.
Coro<> force_to_disk(std::vector<std::string> paths) {
  Event done;
  std::exception_ptr failure;
  const auto sync = [&] {
    try {
      sync_files(paths);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    done.set();
  };
  std::jthread thread;
  try {
    thread = std::jthread(sync);
  } catch (const std::system_error&) {
    sync();  // The jobs have taken every process that this user may have.
  }
  co_await uncancellable(done.wait());
  if (failure) std::rethrow_exception(failure);
}

Coro<> DiskQueue::pass(std::vector<std::string> paths) {
  if (paths.empty() && waiting_ == 0) co_return;
  const std::uint64_t trip = paths.empty() ? 0 : trips_ + 1;
  for (std::string& path : paths) pending_.push_back(std::move(path));
  ++waiting_;
  const absl::Cleanup leave = [this] { --waiting_; };
  const auto turn = co_await turn_.scoped();
  if (trips_ < trip && !failure_) {
    ++trips_;
    Coro<> forcing = force_to_disk(std::exchange(pending_, {}));
    try {
      co_await std::move(forcing);
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
  }
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace weft::batch
