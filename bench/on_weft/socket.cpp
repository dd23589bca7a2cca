// A message there and back over a pair of local sockets.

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

weft::Coro<long> socket_ping_pong(Request request) {
  auto [near, far] = weft::open_socket_pair();
  const weft::Task<> echoing = weft::create_task(echo(std::move(far), request.rounds));
  std::string message;
  long echoed = 0;
  for (long i = 0; i < request.rounds; ++i) {
    message.assign(kMessageBytes, static_cast<char>(i));
    co_await near.write(message);
    const std::string reply = co_await near.readexactly(kMessageBytes);
    echoed += reply == message;
  }
  co_await echoing;
  co_return echoed;
}

const Registration kSocket("weft", {{"socket_ping_pong", on_pool(timed<socket_ping_pong>)}});

}  // namespace
}  // namespace bench::on_weft
