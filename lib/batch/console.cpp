#include "batch/console.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <weft/batch/observer.hpp>

namespace weft::batch {

Console::Console(const Options& options)
    : options_(options),
      out_(options.out, "standard output"),
      err_(options.err, "standard error"),
      out_is_terminal_(::isatty(options.out) != 0) {}

Coro<> Console::say(std::string line, Channel channel) {
  line += '\n';
  const auto floor = co_await floor_.scoped();
  co_await write(channel, line, nullptr);
}

std::optional<Channel> Console::channel_to(const std::string& path) const {
  struct stat named{};
  if (::stat(path.c_str(), &named) != 0) return std::nullopt;
  const auto is_open_as = [&](int fd) {
    struct stat open{};
    return ::fstat(fd, &open) == 0 && open.st_dev == named.st_dev && open.st_ino == named.st_ino;
  };
  if (is_open_as(options_.out)) return Channel::kOut;
  if (is_open_as(options_.err)) return Channel::kErr;
  return std::nullopt;
}

bool Console::quiet() const {
  return !floor_.locked() && err_.at_line_start() && (!out_is_terminal_ || out_.at_line_start());
}

void Console::lose_patience() {
  out_.lose_patience();
  err_.lose_patience();
}

Coro<> Console::write(Channel channel, std::string_view bytes, PauseClock* pause) {
  if (options_.observer != nullptr) options_.observer->before_output();
  return (channel == Channel::kOut ? out_ : err_).write(bytes, pause);
}

}  // namespace weft::batch
