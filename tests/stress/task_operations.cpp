// Tasks, promises, callbacks, timers, loops and context variables.

#include <memory>

#include "stress/stress.hpp"

namespace weft::stress {

Coro<int> echo(int value, int yields) {
  const Token held(value);
  for (; yields > 0; --yields) co_await propagate(yield_now());
  co_return held.value();
}

Coro<int> fail_after(int yields) {
  co_await propagate(echo(0, yields));
  co_return co_await propagate(Outcome<int>::from_exception(std::make_exception_ptr(Planned())));
}

Coro<int> linger(std::atomic<int>& running) {
  const auto leave = [](std::atomic<int>* count) { --*count; };
  const std::unique_ptr<std::atomic<int>, decltype(leave)> counted(&running, leave);
  ++running;
  co_await propagate(sleep(std::chrono::hours(1)));
  co_return -1;
}

namespace {

Coro<> spawn_and_join(Turn& turn) {
  const int value = turn.dice.below(1000);
  const auto task =
      create_task(echo(value, turn.dice.below(2)), {.eager_start = turn.dice.one_in(4)});
  const int result = co_await task;
  require(result == value && task.done(), "a task gives its value");
}

Coro<> spawn_and_forget(Turn& turn) {
  turn.any_executor().create_task(echo(0, turn.dice.below(2)));
  co_await yield_now();
}

Coro<> cancel_a_task(Turn& turn) {
  const auto task = turn.any_executor().create_task(echo(7, turn.dice.below(3)));
  co_await echo(0, turn.dice.below(3));
  const bool accepted = task.cancel(turn.dice.one_in(16) ? "a message" : "");
  const Outcome<int> outcome = co_await settle(task);
  require(turn.disturbed || outcome.cancelled() == accepted, "an accepted cancel is never lost");
}

Coro<int> await_future(Future<Token> future) {
  const Token token = co_await propagate(future);
  co_return token.value();
}

Coro<bool> set_promise(Promise<Token> promise, int value) {
  co_return promise.set_result(Token(value));
}

Coro<> contest_a_promise(Turn& turn) {
  Promise<Token> promise;
  const Future<Token> future = promise.get_future();
  const auto reader = create_task(await_future(future));
  const auto writer = turn.any_executor().create_task(set_promise(std::move(promise), 5));
  co_await echo(0, turn.dice.below(3));
  const bool cancelled = turn.dice.one_in(2) && future.cancel();
  const bool written = co_await writer;
  require(written != cancelled, "one writer wins a promise");
  const Outcome<int> read = co_await settle(reader);
  require(turn.disturbed || (written ? read.value() == 5 : read.cancelled()), "readers agree");
}

Coro<> break_or_fail_a_promise(Turn& turn) {
  Promise<Token> promise;
  const auto reader = create_task(await_future(promise.get_future()));
  const bool fails = turn.dice.one_in(2);
  turn.any_executor().post([fails, promise = std::move(promise)] {
    if (fails) promise.set_exception(Planned());
  });
  const Outcome<int> read = co_await settle(reader);
  require(turn.disturbed || (fails ? failed_with<Planned>(read) : failed_with<BrokenPromise>(read)),
          "a promise's failure reaches its reader");
}

// A callback is owed from when it is added until it runs or is taken back.
Coro<> add_and_remove_callbacks(Turn& turn) {
  std::atomic<std::int64_t>& owed = turn.commons.callbacks_owed;
  const auto task = turn.any_executor().create_task(echo(0, turn.dice.below(2)));
  for (int left = 1 + turn.dice.below(3); left > 0; --left) {
    const CallbackId id =
        task.add_done_callback([&owed, held = Token()] { --owed; }, turn.any_executor());
    ++owed;
    if (turn.dice.one_in(2) && task.remove_done_callback(id)) --owed;
  }
  co_await task;
}

Coro<> post_and_take_back(Turn& turn) {
  std::atomic<std::int64_t>& owed = turn.commons.callbacks_owed;
  const auto pay = [&owed, held = Token()] { --owed; };
  const Executor executor = turn.any_executor();
  const bool timed = turn.dice.one_in(4);
  const Handle handle =
      timed ? executor.call_later(std::chrono::microseconds(turn.dice.below(2000)), pay)
            : executor.call_soon(pay);
  ++owed;
  co_await echo(0, turn.dice.below(2));
  if (turn.dice.one_in(2) && handle.cancel()) --owed;
}

Coro<> visit(Lane& lane) {
  require(current_executor() == lane.loop, "a task runs on its own executor");
  ++lane.visits;
  lane.expected_visits.fetch_add(1, std::memory_order_relaxed);
  co_return;
}

Coro<> call_into_a_loop(Turn& turn) {
  const Executor home = current_executor();
  Lane& lane = turn.any_lane();
  co_await lane.loop.create_task(visit(lane));
  require(current_executor() == home, "a task resumes on its own executor");
}

Coro<> keep_order_on_a_loop(Turn& turn) {
  const Executor loop = turn.any_lane().loop;
  const auto next = std::make_shared<int>(0);
  const Promise<> promise;
  const Future<> future = promise.get_future();
  for (int i = 0; i < 4; ++i) {
    future.add_done_callback([next, i] { require((*next)++ == i, "callbacks keep order"); }, loop);
    if (i == 2) promise.set_result();
  }
  co_await loop.create_task(echo(0, 0));
  require(*next == 4, "a loop keeps the order of each caller");
}

Coro<> inherit_and_shadow(const ContextVar<int>& variable, int inherited) {
  require(variable.get() == inherited, "a child inherits its context");
  variable.set(inherited + 1);
  co_await yield_now();
  require(variable.get() == inherited + 1, "a task keeps its context");
}

Coro<> use_context(Turn& turn) {
  const ContextVar<int>& variable = turn.commons.variable;
  const int value = turn.dice.below(1000);
  auto token = variable.set(value);
  co_await gather(inherit_and_shadow(variable, value), inherit_and_shadow(variable, value));
  co_await turn.any_executor().create_task(inherit_and_shadow(variable, value));
  require(variable.get() == value, "a child's context is its own");
  variable.reset(std::move(token));
}

Coro<> withdraw_a_cancel(Turn& turn) {
  if (turn.disturbed) co_return;
  const AnyTask self = current_task();
  require(self.cancel() && self.cancelling() == 1 && self.uncancel() == 0, "cancels are counted");
  co_await yield_now();
}

Coro<> sleep_briefly(Turn& turn) {
  const TimePoint due = now() + std::chrono::microseconds(turn.dice.below(100));
  co_await sleep(due - now());
  require(now() >= due, "a sleep never ends early");
}

}  // namespace

std::span<const Operation> task_operations() {
  static constexpr Operation kAll[] = {
      {spawn_and_join, 4 * kCheap},     {spawn_and_forget, kCheap},
      {cancel_a_task, kCheap},          {contest_a_promise, kCheap},
      {break_or_fail_a_promise, kDear}, {add_and_remove_callbacks, kCheap},
      {post_and_take_back, kCheap},     {call_into_a_loop, kCheap},
      {keep_order_on_a_loop, kDear},    {use_context, kDear},
      {withdraw_a_cancel, kCheap},      {sleep_briefly, kDear},
  };
  return kAll;
}

}  // namespace weft::stress
