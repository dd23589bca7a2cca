#include <atomic>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <thread>

#include "debug/programs.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

struct Slice {
  std::string name;
  int row;
  long long begin;
  long long end;
};

/// Reads a trace as a viewer does, and checks that slices nest and that each arrow has two ends.
struct Viewer {
  explicit Viewer(Trace& trace) {
    std::stringstream text;
    trace.write(text);
    const auto file = nlohmann::json::parse(text);
    dropped = file.at("otherData").at("dropped_events");
    std::map<int, std::string> sources;
    for (const auto& event : file.at("traceEvents")) {
      const std::string phase = event.at("ph");
      if (event.at("name") == "thread_name") rows[event.at("tid")] = event.at("args").at("name");
      if (phase == "X") {
        const long long begin = nanoseconds(event.at("ts"));
        slices.push_back(
            {event.at("name"), event.at("tid"), begin, begin + nanoseconds(event.at("dur"))});
      }
      if (phase == "s") sources[event.at("id")] = owner_of(event);
      if (phase == "f")
        arrows.insert(sources.extract(event.at("id").get<int>()).mapped() + " > " +
                      owner_of(event));
    }
    EXPECT_TRUE(sources.empty());
    check_nesting();
  }

  static long long nanoseconds(double microseconds) { return std::llround(microseconds * 1000); }

  /// The slice that begins with the end of an arrow, which has just been read.
  [[nodiscard]] std::string owner_of(const nlohmann::json& end) const {
    const auto owner = std::find_if(slices.rbegin(), slices.rend(), [&](const Slice& slice) {
      return slice.row == end.at("tid") && slice.begin == nanoseconds(end.at("ts"));
    });
    return owner != slices.rend() ? owner->name : "nothing";
  }

  void check_nesting() {
    std::ranges::sort(slices, {}, &Slice::begin);
    std::map<int, std::vector<const Slice*>> stacks;
    for (const Slice& slice : slices) {
      EXPECT_TRUE(rows.contains(slice.row));
      std::vector<const Slice*>& open = stacks[slice.row];
      while (!open.empty() && open.back()->end <= slice.begin) open.pop_back();
      if (!open.empty()) {
        EXPECT_LE(slice.end, open.back()->end);
        nested.insert(slice.name + " in " + open.back()->name);
      }
      open.push_back(&slice);
    }
  }

  [[nodiscard]] long count(std::string_view name) const {
    return std::ranges::count(slices, name, &Slice::name);
  }

  std::map<int, std::string> rows;
  std::vector<Slice> slices;
  std::multiset<std::string> arrows;
  std::set<std::string> nested;
  std::size_t dropped = 0;
};

WEFT_SUITE(Tracing);

Coro<> wake_a_waiter() {
  Event event;
  const Task<> waiter = create_task(await_event(event), {.name = "waiter"});
  const auto waits = [](const TaskInfo& task) { return task.waits_for.starts_with("an Event"); };
  while (std::ranges::none_of(dump_tasks().tasks, waits)) co_await yield_now();
  event.set();
  co_await create_task(fibonacci(1), {.name = "eager \"one\"\n", .eager_start = true});
  co_await waiter;
}

TEST_P(Tracing, ShowsTasksByNameAndArrowsFromWhoWokeThem) {
  Trace trace;
  run(await_it(executor().create_task(wake_a_waiter(), {.name = "waker"})));
  finish();
  const Viewer viewer(trace);
  EXPECT_GE(viewer.count("waiter"), 2);
  EXPECT_GE(viewer.arrows.count("wake waiter > waiter"), 2U);
  EXPECT_TRUE(viewer.nested.contains("wake waiter in waker"));
  EXPECT_TRUE(viewer.nested.contains("eager \"one\"\n in waker"));
  EXPECT_EQ(viewer.dropped, 0U);
}

Coro<> meet_on_own_worker(std::atomic<int>& arrived, int all) {
  ++arrived;
  while (arrived < all) std::this_thread::yield();
  co_return;
}

TEST(Trace, HasARowForEachWorkerAndShowsStolenChildren) {
  Trace trace;
  std::atomic<int> arrived{0};
  run(gather(meet_on_own_worker(arrived, 3), meet_on_own_worker(arrived, 3),
             meet_on_own_worker(arrived, 3)),
      {.workers = 3});
  const Viewer viewer(trace);
  std::set<std::string> names;
  for (const auto& [row, name] : viewer.rows) names.insert(name);
  for (const char* name : {"worker 1", "worker 2", "worker 3"}) EXPECT_TRUE(names.contains(name));
  EXPECT_GE(viewer.count("children of a gather"), 2);
}

Coro<> yield_times(int times) {
  for (int i = 0; i < times; ++i) co_await yield_now();
}

TEST(Trace, KeepsOnlyTheNewestEventsAndCountsTheRest) {
  Loop loop;
  Trace trace({.max_events = 100});
  loop.run(await_it(loop.create_task(yield_times(1000), {.name = "old"})));
  loop.run(await_it(loop.create_task(yield_times(1000), {.name = std::string(1000, 'n')})));
  const Viewer viewer(trace);
  EXPECT_LE(viewer.slices.size(), 100U);
  EXPECT_EQ(viewer.count("old"), 0);
  EXPECT_GE(viewer.count(std::string(120, 'n')), 80);
  EXPECT_GE(viewer.dropped, 1900U);
}

TEST(Trace, RecordsNothingBeforeItsStartOrAfterItsStop) {
  Loop loop;
  const auto run_named = [&](std::string_view name) {
    loop.run(await_it(loop.create_task(yield_times(2), {.name = name})));
  };
  run_named("before");
  Trace trace;
  run_named("during");
  trace.stop();
  const Trace next;
  run_named("after");
  const Viewer viewer(trace);
  EXPECT_EQ(viewer.count("during"), 3);
  EXPECT_EQ(viewer.count("before") + viewer.count("after"), 0);
}

TEST(Trace, StartsAndStopsUnderALivePool) {
  const Pool pool({.workers = 8});
  for (int i = 0; i < 8; ++i) {
    pool.create_task([]() -> Coro<> {
      for (;;) co_await gather(create_task(fibonacci(4)), sleep(10us));
    });
  }
  for (int round = 0; round < 10; ++round) {
    Trace trace({.max_events = 200});
    EXPECT_EQ(pool.run(fibonacci(10)), 55);
    EXPECT_LE(Viewer(trace).slices.size(), 200U);
  }
}

TEST(Trace, RefusesMisuseAndReportsAFailedWrite) {
  EXPECT_THROW(Trace({.max_events = 0}), std::invalid_argument);
  Trace trace;
  EXPECT_THROW(Trace{}, std::logic_error);
  simulate(fibonacci(3));
  std::ostream broken(nullptr);
  EXPECT_THROW(trace.write(broken), std::ios_base::failure);
  EXPECT_FALSE(Viewer(trace).slices.empty());
}

}  // namespace
}  // namespace weft::test
