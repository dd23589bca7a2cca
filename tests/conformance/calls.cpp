// The call ops, which never suspend.

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <weft/barrier.hpp>
#include <weft/event.hpp>
#include <weft/gather.hpp>
#include <weft/promise.hpp>
#include <weft/queue.hpp>
#include <weft/shield.hpp>
#include <weft/task_group.hpp>
#include <weft/timeout.hpp>

#include "conformance/interpreter.hpp"

namespace weft::conformance {
namespace {

/// One call op as it runs.
struct Call {
  [[nodiscard]] const std::string& name() const { return op[1].word; }
  [[nodiscard]] int number() const { return op[2].number.value(); }
  [[nodiscard]] Fut future() const { return stage.future(op[1]); }
  [[nodiscard]] AnyTask task() const { return stage.get<AnyTask>(op[1]); }

  /// The object that the first operand names.
  template <class T>
  [[nodiscard]] std::shared_ptr<T> the() const {
    return stage.shared<T>(op[1]);
  }
  [[nodiscard]] Condition& condition() const { return std::get<Condition>(*the<Lockable>()); }

  template <class T, class... Args>
  void make(Args... args) const {
    stage.bind(name(), {.object = std::make_shared<T>(args...)});
  }

  template <class T>
  void give(const T& result) {
    value = text(result);
  }

  Stage& stage;
  const Node& op;
  std::string value;
};

auto callback(Stage& stage, const std::string& name, const Node& body) {
  return [&stage, &name, &body, held = stage.token()] {
    stage.emit(name, "start");
    for (const Node& op : body.items) {
      if (run_call(stage, name, op)) continue;
      const std::exception_ptr error = error_for(stage, op[1]);
      stage.emit(name, "exit" + ending(error));
      std::rethrow_exception(error);
    }
  };
}

TaskOptions start_option(const Node& start) { return {.eager_start = start.word == "eager"}; }

std::vector<Target> targets(Stage& stage, const Node& operands) {
  std::vector<Target> all;
  all.reserve(operands.items.size());
  for (const Node& operand : operands.items) all.push_back(target(stage, operand));
  return all;
}

Fut started(Target& awaited) {
  auto* const coro = std::get_if<Coro<int>>(&awaited);
  return coro != nullptr ? Future<int>(create_task(std::move(*coro))) : std::get<Fut>(awaited);
}

template <class Children>
Fut start_gather(const Call& call, Children children) {
  // A pool forks the children only of a gather that is awaited.
  const auto start = [&call]<class G>(G gathering) -> Fut {
    using Result = decltype(ensure_future(std::move(gathering)));
    if (call.stage.parallel()) return Result(create_task(std::move(gathering)));
    return ensure_future(std::move(gathering));
  };
  const std::string& mode = call.op[2].word;
  if (mode == "asyncio") return start(gather(keep_running, std::move(children)));
  if (mode == "cancel_rest") return start(gather(std::move(children)));
  return start(gather(return_exceptions, std::move(children)));
}

void call_gather(Call& call) {
  std::vector<Target> children = targets(call.stage, call.op[3]);
  const bool all_inline = std::ranges::none_of(call.op[3].items, &Node::is_word);
  std::vector<Coro<int>> coros;
  std::vector<Future<int>> futures;
  for (Target& child : children) {
    if (all_inline) {
      coros.push_back(std::get<Coro<int>>(std::move(child)));
    } else {
      futures.push_back(std::get<Future<int>>(started(child)));
    }
  }
  call.stage.bind(call.name(), {all_inline ? start_gather(call, std::move(coros))
                                           : start_gather(call, std::move(futures))});
}

void call_shield(Call& call) {
  Target inner = target(call.stage, call.op[2]);
  const auto start = [](auto awaitable) -> Fut {
    return ensure_future(shield(std::move(awaitable)));
  };
  auto* const coro = std::get_if<Coro<int>>(&inner);
  call.stage.bind(call.name(), {coro != nullptr ? start(std::move(*coro))
                                                : std::visit(start, std::get<Fut>(inner))});
}

void call_as_completed(Call& call) {
  std::vector<Fut> futures;
  std::vector<AnyFuture> watched;
  for (Target& awaited : targets(call.stage, call.op[2])) {
    watched.push_back(untyped(futures.emplace_back(started(awaited))));
  }
  const auto order = as_completed(watched, {.timeout = call.stage.delay(call.op[3])});
  call.stage.bind(call.name(), {.object = Iterator{order, futures}});
}

// These two are a RuntimeError in asyncio.
void call_spawn(Call& call) try {
  const auto group = call.the<TaskGroup>();
  const std::string& name = call.op[2].word;
  call.stage.bind_task(
      name, group->create_task(coroutine(call.stage, name, call.op[4]), start_option(call.op[3])));
} catch (const InvalidStateError& error) {
  throw std::logic_error(error.what());
}

void call_reschedule(Call& call) try {
  const Delay delay = call.stage.delay(call.op[2]);
  call.the<Timeout>()->reschedule(delay.endless() ? std::nullopt
                                                  : std::optional(delay.after(now())));
} catch (const InvalidStateError& error) {
  throw std::logic_error(error.what());
}

void call_cancel(Call& call) {
  const AnyFuture future = call.name() == "self" ? call.task() : untyped(call.future());
  call.give(future.cancel(call.op[2].word));
}

void call_add_done_callback(Call& call) {
  const std::string& name = call.op[2].word;
  const AnyFuture future = untyped(call.future());
  call.stage.bind(name,
                  {.object = future.add_done_callback(callback(call.stage, name, call.op[3]))});
}

void call_get_var(Call& call) {
  const std::optional<int> value = copy_context().get(call.stage.variable(call.name()));
  call.value = value ? text(*value) : "unset";
}

void require_pending(bool was_pending) {
  if (!was_pending) throw InvalidStateError("the future is done");
}

using Table = std::unordered_map<std::string_view, void (*)(Call&)>;

Table task_calls() {
  return {
      {"log", [](Call& /*call*/) {}},
      {"task",
       [](Call& c) {
         c.stage.bind_task(
             c.name(), create_task(coroutine(c.stage, c.name(), c.op[3]), start_option(c.op[2])));
       }},
      {"state", [](Call& c) { c.give(state_of(c.future())); }},
      {"result", [](Call& c) { c.give(result_of(c.future())); }},
      {"future",
       [](Call& c) {
         const auto promise = std::make_shared<Promise<int>>();
         c.stage.bind(c.name(), {promise->get_future(), promise});
       }},
      {"set_result",
       [](Call& c) { require_pending(c.the<Promise<int>>()->set_result(c.number())); }},
      {"set_exception",
       [](Call& c) {
         require_pending(c.the<Promise<int>>()->set_exception(error_for(c.stage, c.op[2])));
       }},
      {"cancel", call_cancel},
      {"cancelling", [](Call& c) { c.give(c.task().cancelling()); }},
      {"uncancel", [](Call& c) { c.give(c.task().uncancel()); }},
      {"call_soon",
       [](Call& c) {
         const Handle handle = c.stage.executor().call_soon(callback(c.stage, c.name(), c.op[2]));
         c.stage.bind(c.name(), {.object = handle});
       }},
      {"call_later",
       [](Call& c) {
         const Handle handle = c.stage.executor().call_later(c.stage.delay(c.op[2]),
                                                             callback(c.stage, c.name(), c.op[3]));
         c.stage.bind(c.name(), {.object = handle});
       }},
      {"cancel_handle", [](Call& c) { c.stage.get<Handle>(c.op[1]).cancel(); }},
      {"add_done_callback", call_add_done_callback},
      {"remove_done_callback",
       [](Call& c) {
         c.give(untyped(c.future()).remove_done_callback(c.stage.get<CallbackId>(c.op[2])) ? 1 : 0);
       }},
      {"set_var", [](Call& c) { c.stage.variable(c.name()).set(c.number()); }},
      {"get_var", call_get_var},
      {"gather", call_gather},
      {"shield", call_shield},
      {"as_completed", call_as_completed},
      {"spawn", call_spawn},
      {"reschedule", call_reschedule},
      {"expired", [](Call& c) { c.give(c.the<Timeout>()->expired()); }},
  };
}

Table sync_calls() {
  return {
      {"lock", [](Call& c) { c.make<Lockable>(std::in_place_type<Lock>); }},
      {"semaphore", [](Call& c) { c.make<Lockable>(std::in_place_type<Semaphore>, c.number()); }},
      {"bounded_semaphore",
       [](Call& c) { c.make<Lockable>(std::in_place_type<BoundedSemaphore>, c.number()); }},
      {"condition", [](Call& c) { c.make<Lockable>(std::in_place_type<Condition>); }},
      {"release", [](Call& c) { std::visit([](auto& it) { it.release(); }, *c.the<Lockable>()); }},
      {"locked",
       [](Call& c) { std::visit([&c](auto& it) { c.give(it.locked()); }, *c.the<Lockable>()); }},
      {"notify", [](Call& c) { c.condition().notify(c.number()); }},
      {"notify_all", [](Call& c) { c.condition().notify_all(); }},
      {"event", [](Call& c) { c.make<Event>(); }},
      {"set", [](Call& c) { c.the<Event>()->set(); }},
      {"clear", [](Call& c) { c.the<Event>()->clear(); }},
      {"is_set", [](Call& c) { c.give(c.the<Event>()->is_set()); }},
      {"barrier", [](Call& c) { c.make<Barrier>(c.number()); }},
      {"n_waiting", [](Call& c) { c.give(c.the<Barrier>()->n_waiting()); }},
      {"broken", [](Call& c) { c.give(c.the<Barrier>()->broken()); }},
      {"queue", [](Call& c) { c.make<Queue<int>>(c.number()); }},
      {"put_nowait", [](Call& c) { c.the<Queue<int>>()->put_nowait(c.number()); }},
      {"get_nowait", [](Call& c) { c.give(c.the<Queue<int>>()->get_nowait()); }},
      {"task_done", [](Call& c) { c.the<Queue<int>>()->task_done(); }},
      {"qsize", [](Call& c) { c.give(c.the<Queue<int>>()->qsize()); }},
      {"shutdown", [](Call& c) { c.the<Queue<int>>()->shutdown(c.number() != 0); }},
  };
}

}  // namespace

bool run_call(Stage& stage, const std::string& actor, const Node& op) {
  static const Table calls = [] {
    Table all = task_calls();
    all.merge(sync_calls());
    return all;
  }();
  const auto found = calls.find(op[0].word);
  if (found == calls.end()) return false;
  std::string end;
  try {
    Call call{stage, op, {}};
    found->second(call);
    end = ending(call.value);
  } catch (const Unbound&) {
    end = " skipped";
  } catch (...) {
    end = ending(std::current_exception());
  }
  stage.emit(actor, heading(op) + end);
  return true;
}

}  // namespace weft::conformance
