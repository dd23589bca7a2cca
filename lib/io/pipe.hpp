#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <weft/descriptor.hpp>

#include "sched/system_call.hpp"

namespace weft::detail {

struct PipeEnds {
  Descriptor reading;
  Descriptor writing;
};

/// Throws: std::system_error.
[[nodiscard]] inline PipeEnds open_pipe_ends(int flags = 0) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC | flags), "pipe2");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace weft::detail
