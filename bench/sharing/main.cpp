// What workers share as their number grows. The library is compiled in again, with atomics that
// report each write; so this counts, and times nothing.

#include <array>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <weft/counters.hpp>
#include <weft/gather.hpp>
#include <weft/pool.hpp>

namespace {

/// The last writer of each cache line. Lines that collide can only make the count too high.
std::array<std::atomic<const void*>, 1 << 20> last_writers;
std::atomic<std::uint64_t> shared_writes{0};

weft::Coro<long> count_nodes(int depth) {
  if (depth == 0) co_return 1;
  const auto [a, b] = co_await weft::gather(count_nodes(depth - 1), count_nodes(depth - 1));
  co_return a + b + 1;
}

void print_tree(unsigned workers, int depth) {
  const weft::Pool pool({.workers = workers});
  shared_writes = 0;
  const long tasks = pool.run(count_nodes(depth));
  const std::uint64_t writes = shared_writes;
  const weft::WorkerCounters total = weft::counters(pool).total;
  std::printf("%7u %5d %11ld %13" PRIu64 " %9.1e %7" PRIu64 " %7" PRIu64 " %8" PRIu64 "\n", workers,
              depth, tasks, writes, static_cast<double>(writes) / static_cast<double>(tasks),
              total.steals, total.failed_steals, total.wake_ups);
}

}  // namespace

/// A write is shared if the cache line was last written by another thread.
void weft::detail::note_write(const void* address) noexcept {
  thread_local const char this_thread = 0;
  auto& writer =
      last_writers[reinterpret_cast<std::uintptr_t>(address) / kCacheLine % last_writers.size()];
  const void* const last = writer.load(kRelaxed);
  if (last == &this_thread) return;
  writer.store(&this_thread, kRelaxed);
  if (last != nullptr) shared_writes.fetch_add(1, kRelaxed);
}

int main() {
  std::puts("workers depth       tasks shared writes  per task  steals  failed wake-ups");
  for (const unsigned workers : {2U, 16U, 64U}) {
    for (const int depth : {18, 22, 26}) print_tree(workers, depth);
  }
}
