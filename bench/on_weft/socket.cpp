#include <string>

#include "on_weft/on_pool.hpp"

namespace bench::on_weft {
namespace {

weft::Coro<> echo(weft::Stream socket, long times) {
  for (long i = 0; i < times; ++i) {
    const std::string message = co_await socket.readexactly(kMessageBytes);
    co_await socket.write(message);
  }
}

weft::Coro<long> ask(weft::Stream socket, long times) {
  std::string message;
  long echoed = 0;
  for (long i = 0; i < times; ++i) {
    message.assign(kMessageBytes, static_cast<char>(i));
    co_await socket.write(message);
    const std::string reply = co_await socket.readexactly(kMessageBytes);
    echoed += reply == message;
  }
  co_return echoed;
}

weft::Coro<long> socket_ping_pong(Request request) {
  auto ends = weft::open_socket_pair();
  const weft::Task<> partner = weft::create_task(echo(std::move(ends.second), request.rounds));
  const long echoed = co_await ask(std::move(ends.first), request.rounds);
  co_await partner;
  co_return echoed;
}

const Registration kSocket("weft", {{"socket_ping_pong", on_pool(timed<socket_ping_pong>)}});

}  // namespace
}  // namespace bench::on_weft
