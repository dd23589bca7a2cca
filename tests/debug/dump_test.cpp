#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <nlohmann/json.hpp>
#include <thread>

#include "debug/programs.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

const TaskInfo* named(const TaskDump& dump, std::string_view name) {
  const auto found = std::ranges::find(dump.tasks, name, &TaskInfo::name);
  return found != dump.tasks.end() ? &*found : nullptr;
}

/// Dumps until the task called `name` has come to wait.
Coro<TaskInfo> once_waiting(std::string name) {
  for (;;) {
    co_await yield_now();
    const TaskDump dump = dump_tasks();
    const TaskInfo* const task = named(dump, name);
    if (task != nullptr && task->state == TaskInfo::State::kWaiting) co_return *task;
  }
}

/// What `coro` is stuck at, as the task "subject", which is then cancelled.
Coro<TaskInfo> stuck_at(Coro<> coro) {
  const Task<> task = create_task(std::move(coro), {.name = "subject"});
  const TaskInfo info = co_await once_waiting("subject");
  task.cancel();
  static_cast<void>(co_await settle(task));
  co_return info;
}

/// Gives the steps of the first deadlock of `coro`, without their numbers, and cancels it.
Coro<std::string> deadlock_of(Coro<> coro) {
  const Task<> task = create_task(std::move(coro), {.name = "root"});
  TaskDump dump;
  while ((dump = dump_tasks()).deadlocks.empty()) co_await yield_now();
  task.cancel();
  static_cast<void>(co_await settle(task));
  std::vector<std::string> steps;
  for (const CycleStep& step : dump.deadlocks.front()) {
    const bool root = step.description.ends_with("\"root\"");
    steps.push_back(root ? "root" : step.description.substr(0, step.description.find(" #")));
  }
  // Where a cycle begins depends on the order of the tasks.
  if (const auto root = std::ranges::find(steps, "root"); root != steps.end()) {
    std::ranges::rotate(steps, root);
  }
  std::string joined;
  for (const std::string& step : steps) joined += step + " > ";
  co_return joined;
}

WEFT_SUITE(Dump);

constexpr unsigned kInnerLine = __LINE__ + 1;
Coro<> inner_step() { co_await sleep(1h); }
Coro<> outer_step() { co_await propagate(inner_step()); }

TEST_P(Dump, GivesTheChainOfAwaitsInnermostFirst) {
  const TaskInfo task = run(stuck_at(outer_step()));
  ASSERT_EQ(task.awaits.size(), 2U);
  EXPECT_EQ(task.awaits[0].line(), kInnerLine);
  EXPECT_EQ(task.awaits[1].line(), kInnerLine + 1);
  EXPECT_TRUE(contains(task.awaits[0].file_name(), "dump_test.cpp"));
  EXPECT_TRUE(contains(task.awaits[0].function_name(), "inner_step"));
  EXPECT_TRUE(contains(task.waits_for, "a sleep with 3"));
}

Coro<> get_item(Queue<int>& queue) { co_await queue.get(); }
Coro<> await_input(int descriptor) { co_await readable(descriptor); }
Coro<> await_stop() {
  co_await to_thread([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::yield();
  });
}

TEST_P(Dump, SaysWhatEachTaskWaitsFor) {
  Event event;
  Queue<int> queue;
  Promise<> promise;
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor input(ends[0]);
  const Descriptor output(ends[1]);
  const auto wait_of = [&](Coro<> coro) { return run(stuck_at(std::move(coro))).waits_for; };
  EXPECT_TRUE(contains(wait_of(await_event(event)), "an Event #"));
  EXPECT_TRUE(contains(wait_of(get_item(queue)), "an item of a Queue #"));
  EXPECT_TRUE(contains(wait_of(await_it(promise.get_future())), "a future #"));
  EXPECT_EQ(wait_of(await_input(ends[0])), "input on descriptor " + std::to_string(ends[0]));
  EXPECT_EQ(wait_of(await_stop()), "another thread or library");
  const Task<> other = executor().create_task(sleep_for_ever(), {.name = "other"});
  EXPECT_TRUE(contains(wait_of(await_it(other)), "\"other\""));
}

Coro<> crossed_children() {
  Lock a;
  Lock b;
  Barrier barrier(2);
  co_await gather(cross_locks(a, b, barrier), cross_locks(b, a, barrier));
}

// On a pool, each child takes its first lock before it has a task.
TEST_P(Dump, FindsACycleOfLocksAmongTheChildrenOfAGather) {
  EXPECT_EQ(run(deadlock_of(crossed_children())), "task > a Lock > task > a Lock > ");
}

TEST_P(Dump, FindsACycleThatOnlyATimeoutWouldEnd) {
  EXPECT_EQ(run(deadlock_of(wait_for(crossed_children(), 1h))), "task > a Lock > task > a Lock > ");
}

enum class Through : std::uint8_t { kItself, kTask, kGather, kGroup, kShield, kWait, kRace };

Coro<> spawn_locker(TaskGroup& group, Lock& lock) {
  group.create_task(take_lock(lock));
  co_return;
}

Coro<> take_shared_lock(std::shared_ptr<Lock> lock) { co_await take_lock(*lock); }

Coro<> hold_and_need(Through way) {
  const auto lock = std::make_shared<Lock>();
  const auto guard = co_await lock->scoped();
  if (way == Through::kItself) co_await take_lock(*lock);
  if (way == Through::kTask) co_await create_task(take_lock(*lock));
  if (way == Through::kGather) co_await gather(fibonacci(3), take_lock(*lock));
  if (way == Through::kShield) co_await shield(take_shared_lock(lock));
  if (way == Through::kRace) co_await race(take_lock(*lock));
  if (way == Through::kWait) {
    std::vector<Task<>> tasks(1, create_task(take_shared_lock(lock)));
    co_await wait(tasks);
  }
  co_await task_group([&lock](TaskGroup& group) { return spawn_locker(group, *lock); });
}

TEST_P(Dump, FindsACycleThroughEachWayOfWaitingForAChild) {
  const auto cycle = [&](Through way) { return run(deadlock_of(hold_and_need(way))); };
  EXPECT_EQ(cycle(Through::kItself), "root > a Lock > ");
  EXPECT_EQ(cycle(Through::kTask), "root > task > a Lock > ");
  EXPECT_EQ(cycle(Through::kGather), "root > a gather > task > a Lock > ");
  EXPECT_EQ(cycle(Through::kGroup), "root > a task group > task > a Lock > ");
  EXPECT_EQ(cycle(Through::kShield), "root > a shield > task > a Lock > ");
  EXPECT_EQ(cycle(Through::kWait), "root > a wait > task > a Lock > ");
  EXPECT_EQ(cycle(Through::kRace), "root > the next result > task > a Lock > ");
}

Coro<> await_own_maker() {
  co_await create_task(await_it(Future<>(AnyFuture(current_task()).into_state())));
}

TEST_P(Dump, FindsTasksThatAwaitEachOther) {
  EXPECT_EQ(run(deadlock_of(await_own_maker())), "root > task > ");
}

Coro<> leak_lock(Lock& lock) { co_await lock.acquire(); }

TEST(DumpOfALoop, DoesNotBlameATaskThatHasTheAddressOfTheHolder) {
  Lock lock;
  Loop loop;
  loop.run(leak_lock(lock));
  loop.create_task(take_lock(lock));
  loop.run_once();
  const TaskDump dump = dump_tasks(loop);
  EXPECT_TRUE(dump.deadlocks.empty());
  EXPECT_TRUE(contains(dump.text(), "a Lock #2, held by a task that has ended"));
}

Coro<> hold_until(Lock::Guard /*guard*/, Event& event) { co_await event.wait(); }

Coro<> hand_on_and_lock_again(Lock& lock, Event& event) {
  Lock::Guard guard = co_await lock.scoped();
  create_task(hold_until(std::move(guard), event));
  const Lock::Guard second = co_await lock.scoped();
  co_await take_lock(lock);
}

TEST(DumpOfALoop, DoesNotBlameATaskThatHasHandedItsGuardOn) {
  Lock lock;
  Event event;
  const Loop loop;
  loop.create_task(hand_on_and_lock_again(lock, event));
  loop.run(yield_now());
  const TaskDump dump = dump_tasks(loop);
  EXPECT_TRUE(dump.deadlocks.empty());
  EXPECT_TRUE(contains(dump.text(), "held by a moved guard of task #1"));

  event.set();
  loop.run(yield_now());
  EXPECT_EQ(dump_tasks(loop).deadlocks.size(), 1U);
}

TEST(DumpOfALoop, TellsWaitingReadyAndActiveTasksApart) {
  Event event;
  Loop loop;
  loop.create_task(sleep_for_ever(), {.name = "asleep"});
  loop.create_task(await_event(event), {.name = "woken"});
  loop.create_task(sleep_for_ever(), {.name = "cancelled"});
  loop.run_once();
  event.set();
  all_tasks(loop).back().cancel();
  loop.create_task(sleep_for_ever(), {.name = "new"});
  const std::string text = dump_tasks(loop).text();
  EXPECT_TRUE(contains(text, "task #1 \"asleep\": waiting for a sleep\n  at "));
  EXPECT_TRUE(contains(text, "task #2 \"woken\": ready\n  at "));
  EXPECT_TRUE(contains(text, "task #3 \"cancelled\": ready (cancelling 1)\n  at "));
  EXPECT_TRUE(text.ends_with("task #4 \"new\": active\n"));
}

Coro<> descend(int depth, unsigned& line) {
  if (depth == 0) co_return co_await inner_step();
  line = __LINE__ + 1;
  co_await propagate(descend(depth - 1, line));
}

TEST(DumpOfALoop, AbridgesAMillionAwaitsAndKeepsBothEnds) {
  constexpr int kDepth = 1'000'000;
  unsigned line = 0;
  Loop loop;
  constexpr unsigned kOutermostLine = __LINE__ + 1;
  loop.create_task([&]() -> Coro<> { co_await descend(kDepth, line); });
  loop.run_once();
  const TaskDump dump = dump_tasks(loop);
  const TaskInfo& task = dump.tasks.at(0);
  ASSERT_EQ(task.awaits.size(), 32U);
  EXPECT_EQ(task.omitted_awaits, kDepth + 3U - 32);
  EXPECT_EQ(task.awaits.front().line(), kInnerLine);
  EXPECT_EQ(task.awaits[30].line(), line);
  EXPECT_EQ(task.awaits.back().line(), kOutermostLine);
  EXPECT_TRUE(contains(dump.text(), "\n  ... 999971 more\n"));
}

Coro<> await_next(const std::vector<Task<>>& ring, std::size_t index) {
  co_await propagate(ring[(index + 1) % ring.size()]);
}

TEST(DumpOfALoop, FindsACycleOfFiftyThousandTasks) {
  std::vector<Task<>> ring(50'000);
  Loop loop;
  for (std::size_t i = 0; i < ring.size(); ++i) ring[i] = loop.create_task(await_next(ring, i));
  loop.run_once();
  const TaskDump dump = dump_tasks(loop);
  ASSERT_EQ(dump.deadlocks.size(), 1U);
  EXPECT_EQ(dump.deadlocks[0].size(), ring.size());
}

TEST(DumpOfALoop, NamesStayText) {
  const std::string name = "a\"b\\c\n\x1b[2J\u009b é日😀" + std::string(1, '\0');
  Loop loop;
  loop.create_task(hold_and_need(Through::kItself), {.name = name});
  loop.create_task(sleep_for_ever(), {.name = "\xff \xed\xa0\x80 \xc0\x80 \xe6\x97"});
  loop.run_once();
  const TaskDump dump = dump_tasks(loop);
  EXPECT_TRUE(contains(dump.text(), R"("a\"b\\c\u000a\u001b[2J\u009b é日😀\u0000")"));

  const auto json = nlohmann::json::parse(dump.json());
  const auto& first = json.at("tasks").at(0);
  EXPECT_EQ(first.at("name"), name);
  EXPECT_EQ(first.at("state"), "waiting");
  EXPECT_EQ(first.at("waits_for"), dump.tasks[0].waits_for);
  EXPECT_EQ(first.at("awaits").at(1).at("line"), dump.tasks[0].awaits[1].line());
  EXPECT_EQ(json.at("tasks").at(1).at("name"), "� ��� �� ��");
  EXPECT_EQ(json.at("deadlocks").at(0).at(0).at("id"), first.at("id"));
}

Coro<> lock_in_order(Lock& a, Lock& b) {
  const auto outer = co_await a.scoped();
  co_await yield_now();
  const auto inner = co_await b.scoped();
}

/// Takes the locks in either order, but never both at once: edges from different moments can look
/// like a cycle.
Coro<> lock_in_turn(Lock& a, Lock& b) {
  for (Lock* const lock : {&b, &a}) {
    const auto guard = co_await lock->scoped();
    co_await yield_now();
  }
}

Coro<> churn(const std::atomic<int>& dumps, int wanted) {
  Lock a;
  Lock b;
  for (int round = 0; round < 100 || dumps < wanted; ++round) {
    const Loop loop(current_executor());
    const auto doomed =
        loop.create_task(gather(sleep_for_ever(), take_lock(a)), {.name = "doomed"});
    const auto results =
        co_await gather(fibonacci(6), lock_in_order(a, b), lock_in_turn(a, b), lock_in_order(a, b),
                        task_group([&a](TaskGroup& group) { return spawn_locker(group, a); }),
                        shield(fibonacci(2)), settle(timeout(1us, sleep_for_ever())));
    EXPECT_EQ(std::get<0>(results), 8);
    doomed.cancel();
    static_cast<void>(co_await settle(doomed));
  }
}

TEST_P(Dump, InALoopNeitherBreaksTheProgramNorSeesADeadlock) {
  std::atomic<int> dumps{0};
  const std::jthread observer([&, watched = executor()](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++dumps) {
      const TaskDump dump = dump_tasks(watched);
      EXPECT_TRUE(dump.deadlocks.empty()) << dump.text();
    }
  });
  run(gather(churn(dumps, 500), churn(dumps, 500)));
}

}  // namespace
}  // namespace weft::test
