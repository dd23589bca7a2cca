// Bodies, control ops and blocks.

#include "conformance/interpreter.hpp"

#include <atomic>
#include <thread>
#include <weft/propagate.hpp>
#include <weft/settle.hpp>
#include <weft/sleep.hpp>
#include <weft/task_group.hpp>
#include <weft/timeout.hpp>

namespace weft::conformance {
namespace {

/// Set once a body has reached a `return`.
using Returned = std::optional<int>;

struct Actor {
  Stage& stage;
  std::string name;
  std::exception_ptr handling;

  void emit(const std::string& words) const { stage.emit(name, words); }
};

Coro<Returned> run_body(const Actor& actor, const Node& body);

bool catches(const std::string& kind, const std::exception_ptr& error) {
  const std::string name = text(error);
  const bool cancelled = name.starts_with("Cancelled");
  return kind == "any" || (kind == "error" && !cancelled) || (kind == "cancelled" && cancelled) ||
         (kind == "user" && name.starts_with('E')) || (kind == "timeout" && name == "Timeout") ||
         (kind == "group" && name.starts_with("Group"));
}

Coro<Returned> run_try(const Actor& actor, const Node& op) {
  Outcome<Returned> outcome = co_await settle(run_body(actor, op[1]));
  for (const Node& handler : op[2].items) {
    if (outcome.ok() || !catches(handler[0].word, outcome.exception())) continue;
    const Actor handling{actor.stage, actor.name, outcome.exception()};
    outcome = co_await settle(run_body(handling, handler[1]));
    break;
  }
  const Returned overriding = co_await run_body(actor, op[3]);
  if (overriding) co_return overriding;
  co_return co_await propagate(outcome);
}

Coro<Returned> run_spin(const Actor& actor, int turns) {
  for (int turn = 1; turn <= turns; ++turn) {
    co_await yield_now();
    actor.emit("spin " + text(turn));
  }
  co_return std::nullopt;
}

/// Binds a block's name to an object that lasts only as long as the block.
class Loan {
 public:
  Loan(Stage& stage, std::string name) : stage_(stage), name_(std::move(name)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { end(); }

  template <class T>
  void begin(T& object) {
    lent_ = true;
    stage_.bind(name_, {.object = std::shared_ptr<T>(&object, [this](T*) { lent_ = false; })});
  }

  /// On a pool, another worker may be in the middle of a call op on the object.
  void end() {
    stage_.unbind(name_);
    while (lent_) std::this_thread::yield();
  }

 private:
  Stage& stage_;
  std::string name_;
  std::atomic<bool> lent_{false};
};

template <class T>
Coro<Returned> enter(const Actor& actor, const Node& op, Loan& loan, T& object) {
  loan.begin(object);
  actor.emit("enter " + op[1].word);
  const Outcome<Returned> outcome = co_await settle(run_body(actor, op.items.back()));
  // Only on a loop can other tasks know that the block still lasts when its body has ended.
  if (actor.stage.parallel()) loan.end();
  co_return co_await propagate(outcome);
}

Coro<Returned> run_timeout_or_group(const Actor& actor, const Node& op) {
  Loan loan(actor.stage, op[1].word);
  if (op[0].word == "timeout") {
    co_return co_await timeout(actor.stage.delay(op[2]),
                               [&](Timeout& deadline) { return enter(actor, op, loan, deadline); });
  }
  co_return co_await task_group([&](TaskGroup& group) { return enter(actor, op, loan, group); });
}

/// A guard would not do: the body may release the lock, and the exit must then fail.
Coro<Returned> run_with(const Actor& actor, const Node& op, std::shared_ptr<Lockable> lockable) {
  co_await acquire(lockable);
  actor.emit("enter " + op[1].word);
  const Outcome<Returned> outcome = co_await settle(run_body(actor, op[2]));
  std::visit([](auto& lock) { lock.release(); }, *lockable);
  co_return co_await propagate(outcome);
}

/// Prints an op's line once `running` has ended.
template <class T>
Coro<Returned> report(const Actor& actor, const Node& op, Coro<T> running) {
  const Outcome<T> outcome = co_await settle(std::move(running));
  if (!outcome.ok()) actor.emit(heading(op) + ending(outcome.exception()));
  const T value = co_await propagate(outcome);
  if constexpr (std::is_same_v<T, Returned>) {
    actor.emit(heading(op));
    co_return value;
  } else {
    actor.emit(heading(op) + ending(value));
    co_return std::nullopt;
  }
}

/// For an op that may suspend. Empty if it is skipped.
Coro<Returned> prepare(const Actor& actor, const Node& op) try {
  const std::string& word = op[0].word;
  if (word == "try") return run_try(actor, op);
  if (word == "spin") return run_spin(actor, op[1].number.value());
  if (word == "timeout" || word == "taskgroup") {
    return report(actor, op, run_timeout_or_group(actor, op));
  }
  if (word == "with") {
    return report(actor, op, run_with(actor, op, actor.stage.shared<Lockable>(op[1])));
  }
  return report(actor, op, prepare_await(actor.stage, op));
} catch (const Unbound&) {
  actor.emit(heading(op) + " skipped");
  return {};
}

Coro<Returned> run_body(const Actor& actor, const Node& body) {
  for (const Node& op : body.items) {
    const std::string& word = op[0].word;
    if (word == "return") co_return op[1].number;
    if (word == "raise") std::rethrow_exception(error_for(actor.stage, op[1]));
    if (word == "reraise") std::rethrow_exception(actor.handling);
    if (run_call(actor.stage, actor.name, op)) continue;
    Coro<Returned> step = prepare(actor, op);
    if (!step) continue;
    const Returned returned = co_await propagate(std::move(step));
    if (returned) co_return returned;
  }
  co_return std::nullopt;
}

Coro<int> act(Actor actor, const Node& body, Token /*held*/) {
  actor.emit("start");
  const Outcome<Returned> outcome = co_await settle(run_body(actor, body));
  actor.emit("exit" + (outcome.ok() ? ending(text(outcome.value().value_or(0)))
                                    : ending(outcome.exception())));
  co_return outcome.value().value_or(0);
}

}  // namespace

Coro<int> coroutine(Stage& stage, std::string name, const Node& body) {
  return act({stage, std::move(name), nullptr}, body, stage.token());
}

std::exception_ptr error_for(const Stage& stage, const Node& which) {
  if (which.number) return std::make_exception_ptr(UserError(*which.number, stage.token()));
  return which.word == "timeout" ? std::make_exception_ptr(TimeoutError())
                                 : std::make_exception_ptr(CancelledError());
}

std::string heading(const Node& op) {
  const Node& subject = op[1];
  const std::string start = op[0].word + " ";
  if (subject.number) return start + text(*subject.number);
  if (subject.is_word()) return start + subject.word;
  if (op[0].word != "wait") return start + subject[1].word;
  std::vector<std::string> names;
  names.reserve(subject.items.size());
  for (const Node& name : subject.items) names.push_back(name.word);
  return start + text(names);
}

Target target(Stage& stage, const Node& operand) {
  if (operand.is_word()) return stage.future(operand);
  return coroutine(stage, operand[1].word, operand[2]);
}

}  // namespace weft::conformance
