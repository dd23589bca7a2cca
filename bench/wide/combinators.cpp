#include "wide/operation.hpp"

namespace bench::wide {
namespace {

constexpr std::chrono::hours kLong(1);

weft::Coro<long> shield(long size) {
  co_return sum(co_await weft::gather(times(size, [] { return weft::shield(one()); })));
}

weft::Coro<long> uncancellable(long size) {
  long total = 0;
  for (long i = 0; i < size; ++i) total += co_await weft::uncancellable(one());
  co_return total;
}

weft::Coro<long> wait(long size) {
  const auto tasks = start_tasks(size, one);
  const auto result = co_await weft::wait(tasks);
  co_return std::ssize(result.done);
}

weft::Coro<long> wait_for(long size) {
  return join(start_tasks(size, [] { return weft::wait_for(one_later(), kLong); }));
}

weft::Coro<long> timeout_nested(long depth) {
  if (depth == 0) co_return 0;
  co_return 1 + co_await weft::timeout(kLong, timeout_nested(depth - 1));
}

weft::Coro<long> as_completed(long size) {
  const auto order = weft::as_completed(times(size, one));
  long total = 0;
  for (auto next = co_await order.next(); next; next = co_await order.next()) {
    total += next->result();
  }
  co_return total;
}

weft::Coro<long> task_group(long size) {
  std::vector<weft::Task<long>> children;
  const auto body = [&](weft::TaskGroup& group) -> weft::Coro<> {
    for (long i = 0; i < size; ++i) children.push_back(group.create_task(one()));
    co_return;
  };
  co_await weft::task_group(body);
  co_return co_await join(std::move(children));
}

weft::Coro<long> straggle() {
  co_await weft::propagate(weft::sleep(kLong));
  co_return 0;
}

weft::Coro<long> race(long size) {
  std::vector<weft::Coro<long>> entrants;
  for (long i = 1; i <= size; ++i) entrants.push_back(i == size ? one_later() : straggle());
  const long winner = co_await weft::race(std::move(entrants));
  co_return winner == 1 ? size : 0;
}

weft::Coro<long> drain(weft::Generator<long> source) {
  long total = 0;
  for (auto item = co_await source.next(); item; item = co_await source.next()) total += *item;
  co_return total;
}

weft::Generator<long> ones(long count) {
  for (long i = 0; i < count; ++i) co_yield 1;
}

weft::Coro<long> generator(long size) { return drain(ones(size)); }

weft::Coro<long> map_with(long size, long limit, weft::MapOptions options) {
  return drain(
      weft::map(std::views::iota(0L, size), limit, [](long) { return one_later(); }, options));
}

const Operations kCombinators{
    {"shield", shield},
    {"uncancellable", uncancellable},
    {"wait", wait},
    {"wait_for", wait_for},
    {"timeout_nested", timeout_nested},
    {"as_completed", as_completed},
    {"task_group", task_group},
    {"race", race},
    {"generator", generator},
    {"map", [](long size) { return map_with(size, 16, {}); }},
    {"map_unordered", [](long size) { return map_with(size, 16, {.ordered = false}); }},
    {"map_all_at_once", [](long size) { return map_with(size, size, {}); }},
};

}  // namespace
}  // namespace bench::wide
