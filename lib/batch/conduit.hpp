#pragma once

#include <fcntl.h>

#include <array>
#include <weft/descriptor.hpp>

namespace weft::batch {

/// The largest pipe that Linux gives without privilege.
inline constexpr int kLargestPipe = 1 << 20;

/// A spare pipe. A command cannot write to its own while bytes are being copied out of that, so a
/// flood of output is first moved here, which copies nothing.
struct Conduit {
  /// Moves what `pipe` holds into this, which must be empty. Returns false if nothing was moved.
  [[nodiscard]] bool fill_from(int pipe) {
    if (std::array<int, 2> ends{}; !in && ::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) == 0) {
      out = Descriptor(ends[0]);
      in = Descriptor(ends[1]);
      ::fcntl(in.get(), F_SETPIPE_SZ, kLargestPipe);
    }
    return ::splice(pipe, nullptr, in.get(), nullptr, kLargestPipe, SPLICE_F_NONBLOCK) > 0;
  }

  Descriptor in;
  Descriptor out;
  bool in_use = false;
};

}  // namespace weft::batch
