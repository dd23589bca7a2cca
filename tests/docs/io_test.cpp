#include <weft/asio.hpp>

// After weft/asio.hpp, which makes up for an include that Boost 1.81 lacks.
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <csignal>
#include <numeric>
#include <stop_token>
#include <thread>
#include <weft/tbb.hpp>

#include "docs/page.hpp"

namespace docs::io {

#include "io/streams.defs"

TEST(DocsIo, LinesAreEchoedUntilTheEnd) {
  const weft::Pool pool;
  auto [ours, theirs] = weft::open_socket_pair();
  pool.run(ours.write("one\ntwo"));
  ours.write_eof();
  pool.run(echo_lines(std::move(theirs)));
  EXPECT_EQ(pool.run(ours.read()), "one\ntwo");
}

TEST(DocsIo, ASubprocessSortsItsInput) {
  weft::run([]() -> weft::Coro<> {
#include "io/subprocesses.body"
    EXPECT_EQ(out, "b\na\n");
    EXPECT_EQ(err, "");
    EXPECT_EQ(returncode, 0);
  });
}

weft::Coro<> serve() {
  std::raise(SIGTERM);
  co_await weft::sleep(1h);
}

void serve_until_a_signal() {
#include "io/signals.body"
}

TEST(DocsIo, ASignalCancelsRun) { EXPECT_THROW(serve_until_a_signal(), weft::CancelledError); }

TEST(DocsIo, ASetGivesItsSignal) {
  // On a loop, the callback runs only once the block waits.
  weft::Loop().run([]() -> weft::Coro<> {
    weft::current_executor().call_soon([] { std::raise(SIGUSR1); });
#include "io/signals_2.body"
    EXPECT_EQ(signal, SIGUSR1);
  });
}

long scan(const std::string& path, const std::stop_token& stop) {
  return stop.stop_possible() ? std::ssize(path) : -1;
}

TEST(DocsIo, BlockingCodeGetsAStopToken) {
  weft::run([]() -> weft::Coro<> {
    const std::string path = "folder";
#include "io/blocking_code.body"
    EXPECT_EQ(size, 6);
  });
}

TEST(DocsIo, AnAsioReadGivesItsSize) {
  boost::asio::io_context context;
  boost::asio::local::stream_protocol::socket socket(context);
  boost::asio::local::stream_protocol::socket peer(context);
  boost::asio::local::connect_pair(socket, peer);
  peer.send(boost::asio::buffer("abc", 3));
  std::string space(8, ' ');
  const auto buffer = boost::asio::buffer(space);

  std::jthread runner;
  const auto work = boost::asio::make_work_guard(context);  // Ends first, and so ends the thread.
  runner = std::jthread([&context] { context.run(); });
  weft::run([&]() -> weft::Coro<> {
#include "io/boost_asio.body"
    EXPECT_EQ(space.substr(0, size), "abc");
  });
}

TEST(DocsIo, OneTbbSorts) {
#ifdef WEFT_UNDER_TSAN
  GTEST_SKIP() << "ThreadSanitizer cannot see how libtbb hands work to its threads";
#endif
  weft::run([]() -> weft::Coro<> {
    std::vector<int> values(1000);
    std::iota(values.rbegin(), values.rend(), 0);
#include "io/onetbb.body"
    EXPECT_TRUE(std::ranges::is_sorted(values));
  });
}

}  // namespace docs::io
