// Operations that make executors, threads or descriptors.

#include <string>

#include "stress/stress.hpp"

namespace weft::stress {
namespace {

Coro<> sleep_for_ever() {
  const Token held;
  co_await propagate(sleep(std::chrono::hours(1)));
}

Coro<> make_a_loop(Turn& turn) {
  const Loop loop(turn.pool);
  const auto sleeper = loop.create_task(sleep_for_ever());
  loop.call_later(std::chrono::hours(1), [held = Token()] { require(false, "no timer is early"); });
  const int value = co_await loop.create_task(echo(1, turn.dice.below(3)));
  require(value == 1, "a new loop runs its tasks");
  if (turn.dice.one_in(2)) co_return;
  co_await loop.aclose();
  require(sleeper.cancelled(), "closing a loop cancels its tasks and waits for them");
}

Coro<> use_a_pipe(Turn& turn) {
  const Pipe pipe = open_pipe();
  const std::string sent(turn.dice.one_in(8) ? 100'000 : 1 + turn.dice.below(100), 'x');
  const auto [received, written] =
      co_await gather(pipe.reader.readexactly(sent.size()), pipe.writer.write(sent));
  require(received == sent, "a pipe carries its bytes");
}

Coro<> call_on_a_thread(Turn& turn) {
  const int value = turn.dice.below(1000);
  const Token result = co_await to_thread([value] { return Token(value); });
  require(result.value() == value, "to_thread gives the value");
}

Coro<> dump_everything(Turn& turn) {
  const TaskDump dump = dump_tasks(turn.any_executor());
  require(dump.deadlocks.empty(), "a dump invents no deadlock");
  require(!dump.json().empty() && !all_tasks().empty(), "the running task is listed");
  co_return;
}

}  // namespace

std::span<const Operation> system_operations() {
  static constexpr Operation kAll[] = {{make_a_loop, kDear},
                                       {use_a_pipe, 4 * kRare},
                                       {call_on_a_thread, 4 * kRare},
                                       {dump_everything, kRare}};
  return kAll;
}

}  // namespace weft::stress
