#include <array>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/experimental/parallel_group.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/io_context_strand.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <numeric>
#include <thread>
#include <vector>

#include "harness/sample.hpp"

namespace bench::on_asio {
namespace {

namespace asio = boost::asio;

// Naming the executor's type spares Asio its type-erased default.
using Executor = asio::io_context::executor_type;
template <class T>
using Awaitable = asio::awaitable<T, Executor>;
using Socket = asio::basic_stream_socket<asio::local::stream_protocol, Executor>;
constexpr asio::use_awaitable_t<Executor> kAwait;

// A context, with the concurrency hint that lets it drop work on one thread.
class Run {
 public:
  explicit Run(int workers) : workers_(workers), context_(workers) {}

  Executor executor() { return context_.get_executor(); }

  // The task's result goes into the checksum.
  void spawn(Awaitable<long> task) {
    asio::co_spawn(executor(), std::move(task), [this](std::exception_ptr error, long result) {
      if (error) std::rethrow_exception(error);
      add(result);
    });
  }

  void add(long result) { checksum_ += result; }

  // Runs until there is no work left.
  Sample finish() {
    const Stopwatch watch;
    std::vector<std::thread> threads;
    for (int i = 0; i < workers_; ++i) threads.emplace_back([this] { context_.run(); });
    for (std::thread& thread : threads) thread.join();
    return {watch.nanoseconds(), checksum_};
  }

 private:
  int workers_;
  asio::io_context context_;
  std::atomic<std::uint64_t> checksum_ = 0;
};

Awaitable<long> identity(long value) { co_return value; }

// Asio has no task handle that is safe across threads; a parallel group is its way to join.
Awaitable<long> spawn_and_join(Executor executor, Request request) {
  long sum = 0;
  for (long round = 0; round < request.rounds; ++round) {
    std::vector<decltype(asio::co_spawn(executor, identity(0), asio::deferred))> tasks;
    tasks.reserve(request.size);
    for (long i = 0; i < request.size; ++i) {
      tasks.push_back(asio::co_spawn(executor, identity(i), asio::deferred));
    }
    auto group = asio::experimental::make_parallel_group(std::move(tasks));
    const auto [order, errors, results] =
        co_await group.async_wait(asio::experimental::wait_for_all(), kAwait);
    sum += std::reduce(results.begin(), results.end());
  }
  co_return sum;
}

Sample spawn_join(Request request) {
  Run run(request.workers);
  run.spawn(spawn_and_join(run.executor(), request));
  return run.finish();
}

Awaitable<long> keep_yielding(Executor executor, long times) {
  long done = 0;
  for (; done < times; ++done) co_await asio::post(executor, kAwait);
  co_return done;
}

Sample yield(Request request) {
  Run run(request.workers);
  for (long i = 0; i < request.size; ++i) run.spawn(keep_yielding(run.executor(), request.rounds));
  return run.finish();
}

// io_context::strand, as it takes less than half the time of the one from make_strand().
struct Callback {
  asio::io_context::strand* strand;
  std::uint64_t* calls;
  long remaining;

  void operator()() const {
    ++*calls;
    if (remaining > 1) asio::post(*strand, Callback{strand, calls, remaining - 1});
  }
};

Sample call_soon(Request request) {
  Run run(request.workers);
  asio::io_context::strand strand(run.executor().context());
  std::uint64_t calls = 0;
  for (long i = 0; i < request.size; ++i) {
    asio::post(strand, Callback{&strand, &calls, request.rounds});
  }
  const double cost = run.finish().cost;
  return {cost, calls};
}

Awaitable<long> echo(Socket socket, long times) {
  std::array<char, kMessageBytes> message{};
  for (long i = 0; i < times; ++i) {
    co_await asio::async_read(socket, asio::buffer(message), kAwait);
    co_await asio::async_write(socket, asio::buffer(message), kAwait);
  }
  co_return 0;
}

Awaitable<long> ask(Socket socket, long times) {
  std::array<char, kMessageBytes> message{};
  std::array<char, kMessageBytes> reply{};
  long echoed = 0;
  for (long i = 0; i < times; ++i) {
    message.fill(static_cast<char>(i));
    co_await asio::async_write(socket, asio::buffer(message), kAwait);
    co_await asio::async_read(socket, asio::buffer(reply), kAwait);
    echoed += reply == message;
  }
  co_return echoed;
}

Sample socket_ping_pong(Request request) {
  Run run(request.workers);
  Socket near(run.executor());
  Socket far(run.executor());
  asio::local::connect_pair(near, far);
  run.spawn(echo(std::move(far), request.rounds));
  run.spawn(ask(std::move(near), request.rounds));
  return run.finish();
}

const Registration kAll("asio", {{"spawn_join", spawn_join},
                                 {"yield", yield},
                                 {"call_soon", call_soon},
                                 {"socket_ping_pong", socket_ping_pong}});

}  // namespace
}  // namespace bench::on_asio
