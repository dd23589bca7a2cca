#include <weft/asio.hpp>

// After weft/asio.hpp, which must stand alone.
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <string>
#include <thread>

#include "io/io_support.hpp"

namespace weft::test {
namespace {

namespace asio = boost::asio;

/// Two connected sockets, and two threads that run their context.
struct Network {
  Network() { asio::local::connect_pair(near, far); }
  ~Network() { context.stop(); }

  asio::io_context context;
  asio::executor_work_guard<asio::io_context::executor_type> busy{context.get_executor()};
  asio::local::stream_protocol::socket near{context};
  asio::local::stream_protocol::socket far{context};
  std::jthread first{[this] { context.run(); }};
  std::jthread second{[this] { context.run(); }};
};

asio::awaitable<int> halve(int number) {
  if (number % 2 != 0) throw std::range_error("odd");
  co_return number / 2;
}

}  // namespace

WEFT_SUITE(Asio);

TEST_P(Asio, RunsComposedOperationsAndComesBack) {
  Network network;
  run([&]() -> Coro<> {
    const std::string sent(1 << 20, 'x');
    std::string received(sent.size(), '-');
    const auto [written, read] =
        co_await gather(asio::async_write(network.near, asio::buffer(sent), use_weft),
                        asio::async_read(network.far, asio::buffer(received), use_weft));
    EXPECT_EQ(written, sent.size());
    EXPECT_EQ(read, sent.size());
    EXPECT_TRUE(received == sent);
    co_await asio::post(network.context, use_weft);
    EXPECT_EQ(current_executor(), executor());
  });
}

TEST_P(Asio, ThrowsALeadingErrorUnlessAskedForATuple) {
  Network network;
  network.near.close();
  run([&]() -> Coro<> {
    std::string space(1, '-');
    const auto outcome =
        co_await settle(network.far.async_read_some(asio::buffer(space), use_weft));
    EXPECT_EQ(error_of(outcome), std::error_code(make_error_code(asio::error::eof)));
    // Not `far` again: Asio may never answer a read after the one that met the end.
    const auto [error, size] =
        co_await network.near.async_read_some(asio::buffer(space), asio::as_tuple(use_weft));
    EXPECT_EQ(error, asio::error::bad_descriptor);
    EXPECT_EQ(size, 0);
    EXPECT_EQ(co_await asio::co_spawn(network.context, halve(8), use_weft), 4);
    EXPECT_THROW(co_await asio::co_spawn(network.context, halve(7), use_weft), std::range_error);
  });
}

TEST_P(Asio, CancelsTheOperation) {
  Network network;
  run([&]() -> Coro<> {
    asio::steady_timer timer(network.context, std::chrono::hours(1));
    EXPECT_THROW(co_await wait_for(timer.async_wait(use_weft), std::chrono::milliseconds(1)),
                 TimeoutError);
    std::string space(2, '-');
    for (int round = 0; round < 200; ++round) {
      const auto reading = started(asio::async_read(network.far, asio::buffer(space), use_weft));
      asio::write(network.near, asio::buffer("x", 1));
      for (int i = 0; i < round % 4; ++i) co_await yield_now();
      reading.cancel();
      EXPECT_TRUE((co_await settle(reading)).cancelled());
      network.far.read_some(asio::buffer(space, network.far.available()));
    }
  });
}

TEST_P(Asio, LosesNeitherTheResultNorTheCancelWhenTheyRace) {
  Network network;
  run([&]() -> Coro<> {
    std::size_t received = 0;
    const auto read_for_ever = [&]() -> Coro<> {
      std::string space(1, '-');
      for (;;) received += co_await network.far.async_read_some(asio::buffer(space), use_weft);
    };
    for (std::size_t sent = 1; sent <= 300; ++sent) {
      const Task<> reading = started(read_for_ever());
      asio::write(network.near, asio::buffer("x", 1));
      for (std::size_t i = 0; i < sent % 4; ++i) co_await yield_now();
      reading.cancel();
      EXPECT_TRUE((co_await settle(reading)).cancelled());
      EXPECT_EQ(received + network.far.available(), sent);
    }
  });
}

TEST_P(Asio, FailsAnOperationWhoseContextIsDestroyed) {
  run([]() -> Coro<> {
    auto context = std::make_unique<asio::io_context>();
    const Task<> never_run = started(asio::post(*context, use_weft));
    context.reset();
    EXPECT_EQ(error_of(co_await settle(never_run)), std::errc::operation_canceled);
  });
}

}  // namespace weft::test
