#include <deque>

#include "wide/operation.hpp"

namespace bench::wide {
namespace {

weft::Coro<long> one_on_thread() {
  const auto work = [] { return 1L; };
  co_return co_await weft::to_thread(work);
}

weft::Coro<long> to_thread(long size) { return join(start_tasks(size, one_on_thread)); }

// Making an executor and running it blocks, so it is done on a plain thread.
template <long (*kMake)(long size)>
weft::Coro<long> off_executor(long size) {
  const auto work = [size] { return kMake(size); };
  co_return co_await weft::to_thread(work);
}

long make_pools(long size) {
  long total = 0;
  for (long i = 0; i < size; ++i) total += weft::run(one());
  return total;
}

long make_loops(long size) {
  long total = 0;
  for (long i = 0; i < size; ++i) total += weft::Loop().run(one());
  return total;
}

long make_riding_loops(long size) {
  const weft::Pool pool;
  std::deque<weft::Loop> loops;
  std::vector<weft::Task<long>> tasks;
  for (long i = 0; i < size; ++i) tasks.push_back(loops.emplace_back(pool).create_task(one()));
  return pool.run(join(std::move(tasks)));
}

// Each run is a program of ten tasks that take turns with a lock.
long explore(long runs) {
  const auto program = []() -> weft::Coro<> {
    weft::Lock lock;
    const auto take_turn = [&lock]() -> weft::Coro<long> {
      const auto guard = co_await lock.scoped();
      co_return co_await one_later();
    };
    co_await join(start_tasks(9, take_turn));
  };
  return weft::explore(program, {.runs = static_cast<std::uint64_t>(runs)}) ? 0 : runs;
}

weft::Coro<long> parallel_reduce(long size) {
  // The volatile keeps the compiler from adding up the terms in advance.
  static const volatile long term = 1;
  co_return weft::parallel_reduce(0L, size, 0L, [](long) -> long { return term; }, std::plus());
}

const Operations kThreads{
    {"to_thread", to_thread},
    {"make_pool", off_executor<make_pools>},
    {"make_loop", off_executor<make_loops>},
    {"make_riding_loop", off_executor<make_riding_loops>},
    {"explore", off_executor<explore>},
    {"parallel_reduce", parallel_reduce},
};

}  // namespace
}  // namespace bench::wide
