// The await ops.

#include <algorithm>
#include <weft/barrier.hpp>
#include <weft/event.hpp>
#include <weft/propagate.hpp>
#include <weft/queue.hpp>
#include <weft/sleep.hpp>
#include <weft/wait.hpp>
#include <weft/wait_for.hpp>

#include "conformance/interpreter.hpp"

namespace weft::conformance {
namespace {

template <class A>
Coro<std::string> value_of(A awaitable) {
  co_return text(co_await std::move(awaitable));
}

template <class A>
Coro<std::string> end_of(A awaitable) {
  co_await std::move(awaitable);
  co_return "";
}

Coro<std::string> at_once(std::shared_ptr<Barrier> barrier, void (Barrier::*action)()) {
  ((*barrier).*action)();
  co_return "";
}

template <class Await>
Coro<std::string> with_target(Target awaited, Await await) {
  if (auto* const inline_coroutine = std::get_if<Coro<int>>(&awaited)) {
    return await(std::move(*inline_coroutine));
  }
  return std::visit(await, std::get<Fut>(awaited));
}

Coro<std::string> names_done(const Node& names, std::vector<AnyFuture> futures,
                             WaitOptions options) {
  const WaitResult<AnyFuture> result = co_await wait(futures, options);
  std::vector<std::string> done;
  for (std::size_t i = 0; i < futures.size(); ++i) {
    if (std::ranges::count(result.done, futures[i]) != 0) done.push_back(names[i].word);
  }
  co_return text(done);
}

Coro<std::string> prepare_wait(const Stage& stage, const Node& op) {
  std::vector<AnyFuture> futures;
  for (const Node& name : op[1].items) futures.push_back(untyped(stage.future(name)));
  WaitOptions options{.timeout = stage.delay(op[3])};
  if (op[2].word == "first_completed") options.return_when = ReturnWhen::kFirstCompleted;
  if (op[2].word == "first_exception") options.return_when = ReturnWhen::kFirstException;
  return names_done(op[1], std::move(futures), options);
}

Coro<std::string> next_result(Iterator iterator) {
  const std::optional<AnyFuture> done = co_await iterator.order.next();
  if (!done) co_return "end";
  co_return result_of(*std::ranges::find(iterator.futures, *done, untyped));
}

}  // namespace

Coro<std::string> acquire(std::shared_ptr<Lockable> lockable) {
  return std::visit([](auto& lock) { return end_of(lock.acquire()); }, *lockable);
}

Coro<std::string> prepare_await(Stage& stage, const Node& op) {
  const std::string& word = op[0].word;
  const Node& subject = op[1];
  if (word == "sleep") return end_of(sleep(stage.delay(subject)));
  if (word == "await") {
    return with_target(target(stage, subject), [](auto it) { return value_of(std::move(it)); });
  }
  if (word == "wait_for") {
    return with_target(target(stage, subject), [&](auto it) {
      return value_of(wait_for(std::move(it), stage.delay(op[2])));
    });
  }
  if (word == "wait") return prepare_wait(stage, op);
  if (word == "next") return next_result(stage.get<Iterator>(subject));
  if (word == "acquire") return acquire(stage.shared<Lockable>(subject));
  if (word == "event_wait") return end_of(stage.shared<Event>(subject)->wait());
  if (word == "condition_wait") {
    return end_of(std::get<Condition>(*stage.shared<Lockable>(subject)).wait());
  }
  if (word == "barrier_wait") return value_of(stage.shared<Barrier>(subject)->wait());
  if (word == "barrier_reset") return at_once(stage.shared<Barrier>(subject), &Barrier::reset);
  if (word == "barrier_abort") return at_once(stage.shared<Barrier>(subject), &Barrier::abort);
  if (word == "put") return end_of(stage.shared<Queue<int>>(subject)->put(op[2].number.value()));
  if (word == "get") return value_of(stage.shared<Queue<int>>(subject)->get());
  if (word == "join") return end_of(stage.shared<Queue<int>>(subject)->join());
  throw std::runtime_error("unknown op " + word);
}

}  // namespace weft::conformance
