#pragma once

#include <initializer_list>
#include <ranges>
#include <vector>
#include <weft/weft.hpp>

namespace bench::wide {

/// Handles `size` items, and gives how many of them came out right.
struct Operation {
  const char* name;
  weft::Coro<long> (*run)(long size);
};

/// At namespace scope, adds operations to the wide suite.
struct Operations {
  Operations(std::initializer_list<Operation> added);
};

/// Gives 1 without suspending.
weft::Coro<long> one();

/// Gives 1 after a trip through the queue.
weft::Coro<long> one_later();

/// A view of `count` results of `make()`.
template <class Make>
auto times(long count, Make make) {
  return std::views::iota(0L, count) | std::views::transform([make](long) { return make(); });
}

/// Starts `count` tasks, each of which runs `make()`.
template <class Make>
std::vector<weft::Task<long>> start_tasks(long count, Make make) {
  std::vector<weft::Task<long>> tasks;
  tasks.reserve(count);
  for (long i = 0; i < count; ++i) tasks.push_back(weft::create_task(make()));
  return tasks;
}

long sum(const std::vector<long>& results);

/// Awaits the tasks in turn, and adds up their results.
weft::Coro<long> join(std::vector<weft::Task<long>> tasks);

}  // namespace bench::wide
