#pragma once

#include <weft/weft.hpp>

#include "harness/sample.hpp"

namespace bench::on_weft {

inline weft::Pool make_pool(Request request) {
  return weft::Pool({.workers = static_cast<unsigned>(request.workers)});
}

/// Runs a coroutine that takes its own sample.
inline auto on_pool(weft::Coro<Sample> (*take_sample)(Request)) {
  return [take_sample](Request request) { return make_pool(request).run(take_sample(request)); };
}

/// Times a coroutine that does all the rounds and gives their checksum.
template <weft::Coro<long> (*kWorkload)(Request)>
weft::Coro<Sample> timed(Request request) {
  const Stopwatch watch;
  const std::uint64_t checksum = co_await kWorkload(request);
  co_return Sample{watch.nanoseconds(), checksum};
}

/// Does the rounds with a coroutine that does one at the given size.
template <weft::Coro<long> (*kRound)(long size)>
weft::Coro<long> each_round(Request request) {
  long checksum = 0;
  for (long i = 0; i < request.rounds; ++i) checksum += co_await kRound(request.size);
  co_return checksum;
}

/// Starts `count` tasks, `make(0)` first, then awaits them in turn and adds up their results.
template <class Make>
weft::Coro<long> sum_of_tasks(long count, Make make) {
  std::vector<weft::Task<long>> tasks;
  tasks.reserve(count);
  for (long i = 0; i < count; ++i) tasks.push_back(weft::create_task(make(i)));
  long sum = 0;
  for (const weft::Task<long>& task : tasks) sum += co_await task;
  co_return sum;
}

}  // namespace bench::on_weft
