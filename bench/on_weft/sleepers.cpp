#include <atomic>

#include "harness/probes.hpp"
#include "on_weft/on_pool.hpp"

namespace bench::on_weft {
namespace {

using Sleeper = weft::Coro<> (*)(std::atomic<long>& asleep);
using Tasks = std::vector<weft::Task<void>>;

weft::Coro<> sleep_and_propagate(std::atomic<long>& asleep) {
  asleep.fetch_add(1, std::memory_order_relaxed);
  co_await weft::propagate(weft::sleep(std::chrono::hours(1)));
}

weft::Coro<> sleep_and_throw(std::atomic<long>& asleep) {
  asleep.fetch_add(1, std::memory_order_relaxed);
  co_await weft::sleep(std::chrono::hours(1));
}

weft::Coro<Tasks> start_sleepers(Sleeper sleeper, long count) {
  std::atomic<long> asleep = 0;
  Tasks tasks;
  tasks.reserve(count);
  for (long i = 0; i < count; ++i) tasks.push_back(weft::create_task(sleeper(asleep)));
  while (asleep.load(std::memory_order_relaxed) < count) co_await weft::yield_now();
  co_return tasks;
}

weft::Coro<long> cancel_all(Tasks tasks) {
  for (weft::Task<void>& task : tasks) task.cancel();
  long cancelled = 0;
  for (const weft::Task<void>& task : tasks) {
    const auto outcome = co_await weft::settle(task);
    cancelled += outcome.cancelled();
  }
  co_return cancelled;
}

template <Sleeper kSleeper>
weft::Coro<long> cancel(long count) {
  Tasks tasks = co_await start_sleepers(kSleeper, count);
  co_return co_await cancel_all(std::move(tasks));
}

template <Sleeper kSleeper>
weft::Coro<Sample> memory(Request request) {
  const double before = resident_bytes();
  Tasks tasks = co_await start_sleepers(kSleeper, request.size);
  const double grown = resident_bytes() - before;
  const std::uint64_t cancelled = co_await cancel_all(std::move(tasks));
  co_return Sample{grown, cancelled};
}

const Registration kSleepers("weft",
                             {{"cancel", on_pool(timed<each_round<cancel<sleep_and_propagate>>>)},
                              {"cancel_throw", on_pool(timed<each_round<cancel<sleep_and_throw>>>)},
                              {"memory", on_pool(memory<sleep_and_throw>)},
                              {"memory_10m", on_pool(memory<sleep_and_propagate>)}});

}  // namespace
}  // namespace bench::on_weft
