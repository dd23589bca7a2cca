#include "batch/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <weft/batch/job.hpp>

#include "batch/environment.hpp"

namespace weft::batch {

std::string make_folder_of(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (folder.empty()) return ".";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw_cannot("create", folder.native(), error.value());
  return folder;
}

void throw_cannot(std::string_view action, std::string_view subject, int error) {
  throw Error("cannot " + std::string(action) + ' ' + std::string(subject) + ": " +
              std::generic_category().message(error));
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::string path_in(const std::string& directory, const std::string& path) {
  return directory.empty() || path.starts_with('/') ? path : directory + '/' + path;
}

bool exists_in(const std::string& directory, const std::string& path) {
  return ::access(path_in(directory, path).c_str(), F_OK) == 0;
}

std::string temporary_folder() { return environment_variable("TMPDIR").value_or("/tmp"); }

Descriptor nameless_file(const std::string& folder) {
  std::string path = folder + "/weft-XXXXXX";
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file) ::unlink(path.c_str());
  return file;
}

Descriptor create_file(const std::string& path, int flags) {
  make_folder_of(path);
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
  if (!file) throw_cannot("write", path);
  return file;
}

std::string read_start(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 1024> buffer{};
  const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
  return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

}  // namespace weft::batch
