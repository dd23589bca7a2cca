#include "wide/operation.hpp"

#include <numeric>

#include "harness/registry.hpp"
#include "on_weft/on_pool.hpp"
#include "wide/operations.hpp"

namespace bench::wide {
namespace {

// A small size is repeated in the memory that it has just used, so a large one must be too. The
// first round, which may have to get that memory from the kernel, is the sample's second figure.
weft::Coro<Sample> take_sample(Operation operation, Request request) {
  const Stopwatch first_watch;
  const long first_right = co_await operation.run(request.size);
  const double first = first_watch.nanoseconds() / static_cast<double>(request.size);
  std::uint64_t right = 0;
  const Stopwatch watch;
  for (long i = 0; i < request.rounds; ++i) right += co_await operation.run(request.size);
  co_return Sample{watch.nanoseconds(), first_right == request.size ? right : 0, first};
}

}  // namespace

std::vector<Workload>& operations() {
  static std::vector<Workload> all;
  return all;
}

Operations::Operations(std::initializer_list<Operation> added) {
  for (const Operation& operation : added) {
    const auto on_loop = [operation](Request request) {
      return weft::Loop().run(take_sample(operation, request));
    };
    const auto on_pool = [operation](Request request) {
      return on_weft::make_pool(request).run(take_sample(operation, request));
    };
    add_implementation("loop", {operation.name, on_loop});
    add_implementation("pool", {operation.name, on_pool});
    operations().push_back({.name = operation.name,
                            .size = 1,
                            .repetitions = 1,
                            .seconds = 0.005,
                            .tail_name = "first round"});
  }
}

weft::Coro<long> one() { co_return 1; }

weft::Coro<long> one_later() {
  co_await weft::yield_now();
  co_return 1;
}

long sum(const std::vector<long>& results) { return std::reduce(results.begin(), results.end()); }

weft::Coro<long> join(std::vector<weft::Task<long>> tasks) {
  long total = 0;
  for (const weft::Task<long>& task : tasks) total += co_await task;
  co_return total;
}

}  // namespace bench::wide
