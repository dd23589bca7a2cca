#include "batch/console.hpp"

#include <unistd.h>

#include <weft/batch/observer.hpp>

namespace weft::batch {

Console::Console(const Options& options)
    : options_(options),
      out_(options.out, "standard output"),
      err_(options.err, "standard error"),
      out_is_terminal_(::isatty(options.out) != 0) {}

Coro<> Console::say(std::string line) {
  line += '\n';
  const auto floor = co_await floor_.scoped();
  co_await write(Channel::kErr, line, nullptr);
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
