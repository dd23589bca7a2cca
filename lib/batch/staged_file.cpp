#include "batch/staged_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "batch/files.hpp"
#include "batch/identity.hpp"

namespace weft::batch {

StagedFile::StagedFile(std::string path) : path_(std::move(path)) {
  struct stat status{};
  if (::stat(path_.c_str(), &status) == 0) {
    // A rename would replace a device such as /dev/null, or a link, rather than write to it.
    if (!S_ISREG(status.st_mode)) {
      file_ = create_file(path_, O_NONBLOCK);
      ::fcntl(file_.get(), F_SETFL, 0);
      return;
    }
    path_ = std::filesystem::canonical(path_);
  }
  const std::string folder = make_folder_of(path_);
  partial_ = folder + "/.weft-" + Hasher().add(path_).id().hex();
  // A nameless file leaves nothing behind even after kill -9. NFS has none: there the name is
  // fixed, so the job's next attempt takes it over.
  file_ = Descriptor(::open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  staging_ = file_ ? Staging::kNameless : Staging::kNamed;
  ::unlink(partial_.c_str());
  if (!file_) file_ = create_file(partial_, O_EXCL);
}

StagedFile::~StagedFile() {
  if (staging_ == Staging::kNamed) ::unlink(partial_.c_str());
}

void StagedFile::write(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) throw_cannot("write", path_);
}

void StagedFile::commit() {
  if (staging_ == Staging::kNone) return;
  if (staging_ == Staging::kNameless) {
    const std::string self = "/proc/self/fd/" + std::to_string(file_.get());
    const auto link_as = [&](const std::string& name) {
      return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(path_)) return;
    if (!link_as(partial_)) throw_cannot("write", path_);
    staging_ = Staging::kNamed;
  } else if (::close(::dup(file_.get())) != 0) {  // NFS reports a failed write on any close.
    throw_cannot("write", path_);
  }
  if (::rename(partial_.c_str(), path_.c_str()) != 0) throw_cannot("write", path_);
  staging_ = Staging::kNone;
}

}  // namespace weft::batch
