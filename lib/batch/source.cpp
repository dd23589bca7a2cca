#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <weft/batch/source.hpp>

#include "batch/files.hpp"

namespace weft::batch {

bool wait_readable(int fd, const std::stop_token& stop) {
  const Descriptor bell(::eventfd(0, EFD_CLOEXEC));
  if (!bell) throw_cannot("wait for", "input");
  const std::stop_callback ring(stop, [&] { ::eventfd_write(bell.get(), 1); });
  std::array<pollfd, 2> watched{{{fd, POLLIN, 0}, {bell.get(), POLLIN, 0}}};
  if (TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1)) < 0) {
    throw_cannot("wait for", "input");
  }
  return watched[1].revents == 0;
}

}  // namespace weft::batch
