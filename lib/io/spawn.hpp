#pragma once

#include <array>
#include <string>
#include <vector>
#include <weft/subprocess.hpp>

namespace weft::detail {

/// This process's ends of a child's standard streams, by descriptor number.
using StandardPipes = std::array<Stream, 3>;

/// Starts a program as `Subprocess` describes. The caller must reap it.
///
/// Throws: std::system_error.
[[nodiscard]] pid_t spawn_program(const std::vector<std::string>& arguments,
                                  const SubprocessOptions& options, StandardPipes& pipes);

}  // namespace weft::detail
