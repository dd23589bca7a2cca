#include <deque>

#include "wide/operation.hpp"

namespace bench::wide {
namespace {

weft::Coro<long> await_deep(long depth) {
  if (depth == 0) co_return 0;
  co_return 1 + co_await await_deep(depth - 1);
}

weft::Coro<long> create_task(long size) { return join(start_tasks(size, one)); }

weft::Coro<long> create_task_eager(long size) {
  std::vector<weft::Task<long>> tasks;
  for (long i = 0; i < size; ++i) tasks.push_back(weft::create_task(one(), {.eager_start = true}));
  return join(std::move(tasks));
}

weft::Coro<long> task_chain(long depth) {
  if (depth == 0) co_return 0;
  co_return 1 + co_await weft::create_task(task_chain(depth - 1));
}

// The innermost of a chain of tasks cancels the outermost.
weft::Coro<> descend(long depth, weft::AnyTask outermost) {
  if (!outermost) outermost = weft::current_task();
  if (depth > 1) {
    co_await weft::propagate(weft::create_task(descend(depth - 1, outermost)));
  } else {
    outermost.cancel();
    co_await weft::propagate(weft::sleep(std::chrono::hours(1)));
  }
}

weft::Coro<long> cancel_chain(long depth) {
  const weft::Task<> chain = weft::create_task(descend(depth, {}));
  const auto outcome = co_await weft::settle(chain);
  co_return outcome.cancelled() ? depth : 0;
}

weft::Coro<long> read(weft::Future<long> future) { co_return co_await future; }

weft::Coro<long> future_waiters(long size) {
  const weft::Promise<long> promise;
  auto waiters = start_tasks(size, [&] { return read(promise.get_future()); });
  co_await weft::yield_now();
  promise.set_result(1);
  co_return co_await join(std::move(waiters));
}

weft::Coro<long> all_tasks(long size) {
  const weft::Promise<long> promise;
  auto waiters = start_tasks(size, [&] { return read(promise.get_future()); });
  const bool all_listed = std::ssize(weft::all_tasks()) > size;
  promise.set_result(all_listed);
  co_return co_await join(std::move(waiters));
}

weft::Coro<long> nap() {
  co_await weft::sleep(std::chrono::nanoseconds(1));
  co_return 1;
}

weft::Coro<long> sleep(long size) { return join(start_tasks(size, nap)); }

weft::Coro<long> context_set_get(long size) {
  const weft::ContextVar<long> variable;
  long right = 0;
  for (long i = 0; i < size; ++i) {
    auto token = variable.set(i);
    right += variable.get() == i;
    variable.reset(std::move(token));
  }
  co_return right;
}

weft::Coro<long> set_and_get_many(long size) {
  const std::deque<weft::ContextVar<long>> variables(size);
  for (const auto& variable : variables) variable.set(1);
  long right = 0;
  for (const auto& variable : variables) right += variable.get();
  co_return right;
}

// In a task of its own, so that the variables do not pile up from round to round.
weft::Coro<long> context_variables(long size) {
  co_return co_await weft::create_task(set_and_get_many(size));
}

const Operations kTasks{
    {"await_deep", await_deep},
    {"create_task", create_task},
    {"create_task_eager", create_task_eager},
    {"task_chain", task_chain},
    {"cancel_chain", cancel_chain},
    {"future_waiters", future_waiters},
    {"all_tasks", all_tasks},
    {"sleep", sleep},
    {"context_set_get", context_set_get},
    {"context_variables", context_variables},
};

}  // namespace
}  // namespace bench::wide
