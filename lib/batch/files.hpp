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

[[nodiscard]] bool exists_in(const std::string& directory, const std::string& path);

/// Creates the folder that `path` is in, if need be, and gives that.
std::string make_folder_of(const std::string& path);

[[nodiscard]] std::string temporary_folder();

/// A new file to write and read back, which is gone once closed. None, with errno set, on failure.
[[nodiscard]] Descriptor nameless_file(const std::string& folder);

/// Opens `path` for writing with `flags` added, creating it and its folder if need be.
[[nodiscard]] Descriptor create_file(const std::string& path, int flags);

/// The start of a small file, such as one under /proc; empty if it cannot be read.
[[nodiscard]] std::string read_start(const std::string& path);

}  // namespace weft::batch
