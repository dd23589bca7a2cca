#include <unistd.h>

#include <array>
#include <atomic>
#include <weft/weft.hpp>

#include "batch/machine.hpp"
#include "batch/sandbox.hpp"

namespace weft::batch::test {
namespace {

using namespace std::chrono_literals;
using Scheduling = Sandbox;

class FunctionSource final : public JobSource {
 public:
  using Function = std::function<std::optional<Job>(int, const std::stop_token&)>;
  explicit FunctionSource(Function function) : function_(std::move(function)) {}
  std::optional<Job> next(const std::stop_token& stop) override {
    return function_(given_++, stop);
  }

 private:
  Function function_;
  int given_ = 0;
};

struct StartLog final : Observer {
  void on_start(const Record& record) override { starts.push_back(record); }
  std::vector<Record> starts;
};

TEST_F(Scheduling, TheExitStatusCountsFailuresUpTo101) {
  EXPECT_EQ(run_jobs({}).exit_status(), 0);
  EXPECT_EQ(run_jobs({shell("false"), shell("true"), shell("exit 9")}).exit_status(), 2);
  const Summary many = run_jobs(std::vector(103, Job{.arguments = {"false"}}));
  EXPECT_EQ(many.exit_status(), 101);
  EXPECT_EQ(many.failures.size(), 100U);
}

TEST_F(Scheduling, AJobRunsAndPrintsBeforeTheNextIsKnown) {
  FunctionSource source([](int index, const std::stop_token&) -> std::optional<Job> {
    if (index == 0) return shell("echo first");
    eventually([] { return read_file(".out") == "first\n"; });
    return std::nullopt;
  });
  EXPECT_EQ(run(source, options).progress.succeeded, 1U);
}

TEST_F(Scheduling, BadInputEndsTheRunAfterTheJobsBeforeIt) {
  FunctionSource source([](int index, const std::stop_token&) -> std::optional<Job> {
    if (index == 5) throw Error("line 6: bad");
    return shell("echo");
  });
  const Summary summary = run(source, options);
  EXPECT_EQ(summary.error, "line 6: bad");
  EXPECT_EQ(summary.exit_status(), 255);
  EXPECT_EQ(take_out(), "\n\n\n\n\n");
}

TEST_F(Scheduling, AHaltDoesNotWaitForMoreInput) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const Descriptor silent(ends[0]);
  const Descriptor writer(ends[1]);
  FunctionSource source([&](int index, const std::stop_token& stop) -> std::optional<Job> {
    if (index == 0) return shell("exit 4");
    EXPECT_FALSE(wait_readable(silent.get(), stop));
    return std::nullopt;
  });
  options.halt.when = Halt::When::kSoon;
  EXPECT_EQ(run(source, options).exit_status(), 4);
}

TEST_F(Scheduling, EndlessInputIsReadOnlySoFarAhead) {
  std::atomic<int> read = 0;
  FunctionSource source([&](int index, const std::stop_token&) -> std::optional<Job> {
    read = index;
    return shell("false");
  });
  options.halt = {.when = Halt::When::kSoon, .count = 20};
  EXPECT_EQ(run(source, options).exit_status(), 20);
  EXPECT_LT(read, 1000);
}

TEST_F(Scheduling, HaltingSoonLetsRunningJobsEnd) {
  options.halt.when = Halt::When::kSoon;
  const Summary summary =
      run_jobs({shell("until grep -q bad .out; do sleep 0.01; done; echo ended"),
                shell("echo bad; exit 3"), shell("echo never")});
  EXPECT_EQ(take_out(), "bad\nended\n");
  EXPECT_EQ(summary.exit_status(), 3);
  EXPECT_FALSE(summary.complete);
}

TEST_F(Scheduling, HaltingOnAShareOrOnSuccessGivesGnuParallelsStatus) {
  options.slots = 1;
  const std::vector jobs{shell("false"), shell("false"), shell("true"), shell("false")};
  options.halt = {.when = Halt::When::kNow, .percent = 50};
  EXPECT_EQ(run_jobs(jobs).exit_status(), 50);
  options.halt = {.when = Halt::When::kNow, .on = Halt::On::kSuccess};
  const Summary summary = run_jobs(jobs);
  EXPECT_EQ(summary.exit_status(), 0);
  EXPECT_EQ(summary.progress.done(), 3U);
}

TEST_F(Scheduling, OnlyTheChosenStatusesAreRetried) {
  Job job = shell("echo >> tries; exit $(wc -l < tries)");
  job.retry = {.attempts = 9, .on = {1, 2}};
  EXPECT_EQ(run_jobs({job}).failures.at(0).attempts, 3U);
}

TEST_F(Scheduling, AJobThatBacksOffFreesItsSlotAndWaitsLongerEachTime) {
  StartLog log;
  options.observer = &log;
  options.slots = 1;
  Graph graph;
  Job flaky = shell("false", "flaky");
  flaky.retry = {.attempts = 3, .delay = 30ms};
  graph.add(flaky);
  graph.add(shell("true", "other"));
  run_graph(graph);
  ASSERT_EQ(log.starts.size(), 4U);
  EXPECT_EQ(log.starts[1].name, "other");
  EXPECT_GE(log.starts[2].start - log.starts[0].start, 30ms);
  EXPECT_GE(log.starts[3].start - log.starts[2].start, 60ms);
}

TEST_F(Scheduling, AHaltDoesNotWaitOutABackOff) {
  options.slots = 1;
  options.halt.when = Halt::When::kSoon;
  Job patient = shell("false");
  patient.retry = {.attempts = 2, .delay = std::nullopt};
  EXPECT_EQ(run_jobs({patient, shell("exit 5")}).exit_status(), 5);
}

TEST_F(Scheduling, StartsAreSpacedByTheDelay) {
  options.delay = 40ms;
  const auto before = std::chrono::steady_clock::now();
  run_jobs(std::vector(3, shell("true")));
  EXPECT_GE(std::chrono::steady_clock::now() - before, 80ms);
}

TEST_F(Scheduling, NothingStartsWithoutEnoughFreeMemoryAndTheRunSaysSo) {
  options.min_free_memory = total_memory() - 1;
  const Runner runner([&] { return run_jobs({shell("touch ran")}); });
  eventually([] { return contains(read_file(".err"), "weft: warning: waiting until "); });
  EXPECT_FALSE(std::filesystem::exists("ran"));
}

TEST_F(Scheduling, WaitingForMoreMemoryThanTheMachineHasIsRefused) {
  options.min_free_memory = std::uint64_t{1} << 60;
  EXPECT_TRUE(contains(refusal_of([&] { run_jobs({shell("true")}); }), "no job could start"));
}

TEST_F(Scheduling, ATokenOrASlotIsHeldByOneJobAtATime) {
  options.slots = 4;
  options.resources["gpu"].tokens = {"x", "y"};
  const std::string held = "gpu" + granted("gpu") + " slot" + granted_slot();
  Job job =
      shell("mkdir " + held + " && sleep 0.01 && rmdir " + held + " && echo " + granted("gpu"));
  job.uses.named["gpu"] = 1;
  std::vector<Job> jobs(12, job);
  jobs.back() = shell("test ! -e gpux -a ! -e gpuy");
  jobs.back().uses.named["gpu"] = 2;
  EXPECT_EQ(run_jobs(jobs).exit_status(), 0);
  const std::string tokens = take_out();
  EXPECT_EQ(tokens.size(), 22U);
  EXPECT_EQ(tokens.find_first_not_of("xy\n"), std::string::npos);
}

TEST_F(Scheduling, SlotsMemoryAndCountersEachExclude) {
  options.slots = 3;
  options.memory = 10;
  options.resources["db"].count = 1;
  for (const Demand& demand :
       {Demand{.slots = 2}, Demand{.memory = 6}, Demand{.named = {{"db", 1}}}}) {
    Job job = shell("mkdir held && sleep 0.02 && rmdir held");
    job.uses = demand;
    EXPECT_EQ(run_jobs(std::vector(3, job)).exit_status(), 0);
  }
}

TEST_F(Scheduling, AJobThatFitsPassesOneThatWaits) {
  options.resources["db"].count = 1;
  Job waiter = shell(await_file("passed"));
  waiter.uses.named["db"] = 1;
  EXPECT_EQ(run_jobs({waiter, waiter, shell("touch passed")}).exit_status(), 0);
}

Coro<> succeed_second_time(JobContext& context) {
  co_await yield_now();
  context.out = "attempt " + std::to_string(context.attempt) + "\n";
  if (context.attempt == 1) throw std::runtime_error("not yet");
}

Coro<> sleep_for_ever(JobContext& /*context*/) { co_await sleep(24h); }

TEST_F(Scheduling, CoroutineJobsRetryTimeOutAndResumeLikeCommands) {
  options.journal = "journal";
  Graph graph;
  const Graph::Node retried =
      graph.add({.name = "retried", .coroutine = succeed_second_time, .retry = {.attempts = 2}});
  graph.needs(graph.add({.name = "slow", .coroutine = sleep_for_ever, .timeout = 10ms}), retried);
  graph.add({.name = "once", .coroutine = succeed_second_time, .stdout_path = "unused"});
  Lines reasons;
  for (const Record& record : run_graph(graph).failures)
    reasons.push_back(record.ending.describe());
  EXPECT_EQ(sorted(reasons), (Lines{"not yet", "timed out"}));
  EXPECT_EQ(take_out(), "attempt 2\n");
  EXPECT_EQ(run_graph(graph).progress.reused, 1U);
}

TEST_F(Scheduling, CancellingTheTaskStopsTheBatch) {
  Graph graph;
  graph.add(shell("echo $$ > pids; touch ready; exec sleep 99", "command"));
  graph.add({.name = "coroutine", .coroutine = sleep_for_ever});
  Pool pool({.workers = 2});
  Task<Summary> task = pool.create_task(run_async(graph, options));
  eventually([] { return std::filesystem::exists("ready"); });
  task.cancel();
  EXPECT_THROW(task.get(), CancelledError);
  EXPECT_EQ(survivors("pids"), std::vector<pid_t>());
}

}  // namespace
}  // namespace weft::batch::test
