#include "on_weft/on_pool.hpp"

namespace bench::on_weft {
namespace {

weft::Coro<long> identity(long value) { co_return value; }

weft::Coro<long> spawn_join(long tasks) {
  return sum_of_tasks(tasks, [](long i) { return identity(i); });
}

weft::Coro<long> keep_yielding(long times) {
  long done = 0;
  for (; done < times; ++done) co_await weft::yield_now();
  co_return done;
}

weft::Coro<long> yield(Request request) {
  return sum_of_tasks(request.size, [=](long) { return keep_yielding(request.rounds); });
}

weft::Coro<long> keep_timing_out(long times) {
  long in_time = 0;
  for (; in_time < times; ++in_time) {
    co_await weft::wait_for(weft::yield_now(), std::chrono::seconds(10));
  }
  co_return in_time;
}

weft::Coro<long> timeout(Request request) {
  return sum_of_tasks(request.size, [=](long) { return keep_timing_out(request.rounds); });
}

// Each wake-up carries the promise for the next.
struct Ball {
  weft::Promise<Ball> reply;
};

weft::Coro<long> return_balls(weft::Future<Ball> incoming, long times) {
  long woken = 0;
  for (; woken < times; ++woken) {
    Ball ball = co_await std::move(incoming);  // Used up, as the peer's receiver is.
    weft::Promise<Ball> next;
    incoming = next.get_future();
    ball.reply.set_result(Ball{std::move(next)});
  }
  co_return woken;
}

weft::Coro<long> ping_pong(Request request) {
  weft::Promise<Ball> to_first;
  weft::Promise<Ball> to_second;
  const weft::Task<long> partner =
      weft::create_task(return_balls(to_second.get_future(), request.rounds));
  const weft::Future<Ball> first = to_first.get_future();
  to_first.set_result(Ball{std::move(to_second)});
  const long woken = co_await return_balls(first, request.rounds);
  co_return woken + co_await partner;
}

struct Calls {
  weft::Loop* loop;
  long wanted;
  long made = 0;
  weft::Promise<long> finished = {};
};

struct Callback {
  Calls* calls;
  long remaining;

  void operator()() const {
    ++calls->made;
    if (remaining > 1) {
      calls->loop->call_soon(Callback{calls, remaining - 1});
    } else if (calls->made == calls->wanted) {
      calls->finished.set_result(calls->made);
    }
  }
};

Sample call_soon(Request request) {
  weft::Pool pool = make_pool(request);
  Calls calls{nullptr, request.size * request.rounds};
  weft::Loop loop(pool);
  calls.loop = &loop;
  const weft::Future<long> finished = calls.finished.get_future();
  const Stopwatch watch;
  loop.call_soon([&] {
    for (long i = 0; i < request.size; ++i) loop.call_soon(Callback{&calls, request.rounds});
  });
  const std::uint64_t made = finished.get();
  return {watch.nanoseconds(), made};
}

const Registration kTasks("weft", {{"spawn_join", on_pool(timed<each_round<spawn_join>>)},
                                   {"yield", on_pool(timed<yield>)},
                                   {"timeout", on_pool(timed<timeout>)},
                                   {"ping_pong", on_pool(timed<ping_pong>)},
                                   {"call_soon", call_soon}});

}  // namespace
}  // namespace bench::on_weft
