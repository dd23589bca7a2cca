#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <weft/descriptor.hpp>

namespace weft::batch {

/// Throws Error with "cannot ACTION SUBJECT: REASON".
[[noreturn]] void throw_cannot(std::string_view action, std::string_view subject,
                               int error = errno);

/// Returns false, with errno set, if a write fails.
[[nodiscard]] bool write_all(int fd, std::string_view bytes);

/// `path` as seen from this process, given that it is relative to `directory`.
[[nodiscard]] std::string path_in(const std::string& directory, const std::string& path);

/// Opens `path` for writing with `flags` added, creating it and its folder if need be.
[[nodiscard]] Descriptor create_file(const std::string& path, int flags);

/// The start of a small file, such as one under /proc; empty if it cannot be read.
[[nodiscard]] std::string read_start(const std::string& path);

/// A file that appears at its path whole or not at all.
class StagedFile {
 public:
  explicit StagedFile(std::string path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void write(std::string_view bytes);
  void commit();

 private:
  enum class Staging : unsigned char { kNone, kNameless, kNamed };

  std::string path_;
  std::string partial_;
  Descriptor file_;
  Staging staging_ = Staging::kNone;
};

}  // namespace weft::batch
