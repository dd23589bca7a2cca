#include "on_weft/on_pool.hpp"

namespace bench::on_weft {
namespace {

weft::Coro<long> produce(weft::Queue<long>& items, Request request) {
  for (long round = 0; round < request.rounds; ++round) {
    for (long item = 0; item < request.size / kProducers; ++item) co_await items.put(item);
  }
  co_return 0;
}

weft::Coro<long> consume(weft::Queue<long>& items, long count) {
  long sum = 0;
  for (long i = 0; i < count; ++i) sum += co_await items.get();
  co_return sum;
}

weft::Coro<long> queue(Request request) {
  weft::Queue<long> items(kQueueCapacity);
  co_return co_await sum_of_tasks(kProducers + 1, [&](long i) {
    return i < kProducers ? produce(items, request) : consume(items, request.rounds * request.size);
  });
}

const Registration kQueue("weft", {{"queue", on_pool(timed<queue>)}});

}  // namespace
}  // namespace bench::on_weft
