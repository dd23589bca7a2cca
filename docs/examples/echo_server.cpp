// An echo server on Boost.Asio's sockets, and 5,000 clients that are all connected to it at once.

#include <weft/asio.hpp>

// After weft/asio.hpp, which makes up for an include that Boost 1.81 lacks.
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <exception>
#include <iostream>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>
#include <weft/weft.hpp>

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using weft::use_weft;

constexpr std::size_t kClients = 5000;

weft::Coro<> echo(tcp::socket socket) {
  // Errors as values, since one connection's end must not stop the server.
  constexpr auto kNoThrow = asio::as_tuple(use_weft);
  std::array<char, 1024> data{};
  for (;;) {
    const auto [ended, size] = co_await socket.async_read_some(asio::buffer(data), kNoThrow);
    if (ended) co_return;
    const auto [failed, sent] = co_await async_write(socket, asio::buffer(data, size), kNoThrow);
    if (failed) co_return;
  }
}

weft::Coro<> serve(tcp::acceptor& acceptor) {
  co_await weft::task_group([&](weft::TaskGroup& connections) -> weft::Coro<> {
    for (;;) {
      tcp::socket socket = co_await acceptor.async_accept(use_weft);
      connections.create_task(echo(std::move(socket)));
    }
  });
}

weft::Coro<bool> is_echoed(tcp::socket& socket, std::string text) {
  co_await async_write(socket, asio::buffer(text), use_weft);
  std::string reply(text.size(), '\0');
  co_await async_read(socket, asio::buffer(reply), use_weft);
  co_return reply == text;
}

weft::Coro<> be_clients(asio::io_context& context, tcp::endpoint server) {
  std::vector<tcp::socket> sockets;
  while (sockets.size() < kClients) {
    co_await sockets.emplace_back(context).async_connect(server, use_weft);
  }
  std::vector<weft::Coro<bool>> questions;
  for (tcp::socket& socket : sockets) {
    questions.push_back(is_echoed(socket, "client " + std::to_string(questions.size())));
  }
  const std::vector<bool> echoed = co_await weft::gather(std::move(questions));
  std::cout << std::ranges::count(echoed, true) << " of " << sockets.size()
            << " open connections were echoed\n";
}

weft::Coro<> demonstrate(asio::io_context& context) {
  tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
  const tcp::endpoint address = acceptor.local_endpoint();
  co_await weft::task_group([&](weft::TaskGroup& group) -> weft::Coro<> {
    const weft::Task<> server = group.create_task(serve(acceptor));
    co_await be_clients(context, address);
    server.cancel();
  });
}

}  // namespace

int main() try {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);

  // One thread waits for Asio's events. All the code above runs on weft's workers.
  asio::io_context context;
  const std::jthread events([&](const std::stop_token& stop) {
    const auto keep_running = asio::make_work_guard(context);
    const std::stop_callback on_stop(stop, [&] { context.stop(); });
    context.run();
  });
  weft::run(demonstrate(context), {.cancel_on_signal = true});
} catch (const weft::CancelledError&) {
  return 130;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
