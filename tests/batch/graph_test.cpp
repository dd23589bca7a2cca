#include <csignal>

#include "batch/sandbox.hpp"

namespace weft::batch::test {
namespace {

// Prints its name on stderr, and then runs `script`.
Job step(const std::string& name, const std::string& script = "true") {
  return shell("echo " + name + " >&2; " + script, name);
}

class Graphs : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    options.journal = "journal";
    options.slots = 1;
  }

  Lines ran(const Graph& graph) {
    last = run_graph(graph);
    return lines_of(take_err());
  }

  /// "a" and "b" each copy their source; "all" joins the copies.
  static Graph pipeline(const std::string& copy_a = "cat a.src") {
    Graph graph;
    std::vector<Graph::Node> copies;
    for (const std::string name : {"a", "b"}) {
      Job job = step(name, name == "a" ? copy_a : "cat b.src");
      job.inputs = {name + ".src"};
      job.stdout_path = "out/" + name;
      if (!std::filesystem::exists(job.inputs[0])) write_file(job.inputs[0], name);
      copies.push_back(graph.add(job));
    }
    Job all = step("all", "cat out/a out/b > all");
    all.outputs = {"all"};
    const Graph::Node group = graph.add_group(copies);
    graph.needs(graph.add(all), group);
    return graph;
  }

  Summary last;
};

TEST_F(Graphs, AJobComesBackAsItWasAdded) {
  Graph graph;
  std::vector<Job> jobs;
  for (int i = 0; i < 600; ++i) {
    const std::string text(static_cast<std::size_t>(i % 200), 'x');
    jobs.push_back({.name = std::to_string(i),
                    .arguments = {"run", text},
                    .directory = i % 3 == 0 ? "" : "dir",
                    .input = i % 2 == 0 ? std::optional(text) : std::nullopt,
                    .timeout = std::chrono::nanoseconds(i),
                    .retry = {.on = {i, -1}},
                    .uses = {.named = {{"gpu", i % 4}}}});
    graph.add(jobs.back());
  }
  const auto fields = [](const Job& job) {
    return std::tuple(job.name, job.arguments, job.directory, job.input, job.timeout.after({}),
                      job.retry.on, job.uses.named);
  };
  for (const Job& job : jobs) ASSERT_EQ(fields(graph.job(*graph.find(job.name))), fields(job));
}

TEST_F(Graphs, ACycleIsShownBeforeAnythingRuns) {
  Graph graph;
  const Graph::Node outside = graph.add(step("outside"));
  const Graph::Node a = graph.add({.name = "a", .origin = "f:3", .arguments = {"true"}});
  const Graph::Node b = graph.add(step("b"));
  graph.needs(a, graph.add_group(std::vector{b}));
  graph.after(b, a);
  graph.needs(outside, b);
  EXPECT_EQ(refusal_of([&] { ran(graph); }),
            "f:3: job 'a' waits for itself in a cycle: a -> b -> a");
  EXPECT_FALSE(std::filesystem::exists("journal"));
}

TEST_F(Graphs, ClashesAreRefusedWithBothPlaces) {
  Graph graph;
  graph.add({.name = "a", .origin = "f:1", .arguments = {"true"}, .stdout_path = "d/x"});
  const auto refusal = [&](const Job& job) { return refusal_of([&] { graph.add(job); }); };
  EXPECT_EQ(refusal({.name = "a", .origin = "f:2", .arguments = {"true"}}),
            "f:2: job 'a' is defined twice; the first is at f:1");
  EXPECT_EQ(
      refusal({.name = "b", .arguments = {"true"}, .directory = "d", .outputs = {"./y/../x"}}),
      "job 'b' writes ./y/../x, and so does job 'a' (f:1)");
  EXPECT_EQ(graph.size(), 1U);
}

TEST_F(Graphs, ADemandThatCanNeverBeMetIsRefused) {
  options.resources["gpu"].tokens = {"0"};
  const auto refusal = [&](const Demand& demand) {
    Graph graph;
    graph.add({.name = "a", .arguments = {"true"}, .uses = demand});
    return refusal_of([&] { graph.validate(options); });
  };
  EXPECT_EQ(refusal({.named = {{"gpu", 2}}}),
            "job 'a' can never run: it uses 2 'gpu', of 1 in all");
  EXPECT_EQ(refusal({.named = {{"db", 1}}}), "job 'a' uses 'db', which is not a declared resource");
  EXPECT_TRUE(contains(refusal({.slots = 2}), "2 slots"));
  EXPECT_TRUE(contains(refusal({.memory = std::uint64_t{1} << 60}), "bytes of memory"));
}

TEST_F(Graphs, AFailureSkipsWhatNeedsItButNotWhatOnlyComesAfter) {
  Graph graph;
  const Graph::Node bad = graph.add(step("bad", "false"));
  const Graph::Node child = graph.add(step("child"));
  graph.needs(child, bad);
  graph.needs(graph.add(step("grandchild")), child);
  graph.after(graph.add(step("cleanup")), child);
  graph.add(step("other"));
  EXPECT_EQ(ran(graph), (Lines{"bad", "cleanup", "other"}));
  EXPECT_EQ(last.progress.skipped, 2U);
  EXPECT_EQ(last.exit_status(), 1);
  EXPECT_EQ(ran(graph), (Lines{"bad", "cleanup"}));
}

TEST_F(Graphs, OnlyWhatFollowsFromAChangeRunsAgain) {
  EXPECT_EQ(ran(pipeline()), (Lines{"a", "b", "all"}));
  EXPECT_EQ(ran(pipeline()), Lines());
  write_file("b.src", "edited");
  EXPECT_EQ(ran(pipeline()), (Lines{"b", "all"}));
  std::filesystem::remove("all");
  EXPECT_EQ(ran(pipeline()), Lines{"all"});
  std::filesystem::remove("out/a");
  EXPECT_EQ(ran(pipeline()), (Lines{"a", "all"}));
  EXPECT_EQ(read_file("all"), "aedited");
}

TEST_F(Graphs, UndoingAnEditRunsTheJobAgain) {
  ran(pipeline());
  EXPECT_EQ(ran(pipeline("echo edited")), (Lines{"a", "all"}));
  EXPECT_EQ(ran(pipeline()), (Lines{"a", "all"}));
  EXPECT_EQ(read_file("all"), "ab");
  EXPECT_EQ(read_journal("journal").jobs.size(), 3U);
}

TEST_F(Graphs, ADependentStaysStaleIfTheRunEndsBeforeIt) {
  ran(pipeline());
  write_file("a.src", "edited");
  options.halt = {.when = Halt::When::kSoon, .on = Halt::On::kDone};
  EXPECT_EQ(ran(pipeline()), Lines{"a"});
  EXPECT_EQ(ran(pipeline()), Lines{"all"});
}

TEST_F(Graphs, AStageKilledHalfWayThroughItsOutputRunsAgain) {
  const std::string script =
      "echo 1 | tee own; [ -e go ] || { touch half; sleep 99; }; echo 2 | tee -a own";
  Job stage = shell(script, "stage");
  stage.stdout_path = "staged";
  stage.outputs = {"own"};
  Graph graph;
  const Graph::Node first = graph.add(stage);
  graph.needs(graph.add(shell("cat own staged", "next")), first);
  write_file("go", "");
  run_graph(graph);
  take_out();

  // The earlier success must not vouch for the half that exists now.
  for (const char* file : {"go", "own"}) std::filesystem::remove(file);
  Runner runner([&] { return run_graph(graph); });
  eventually([] { return std::filesystem::exists("half"); });
  runner.send(SIGKILL);
  runner.wait();
  write_file("go", "");
  EXPECT_EQ(run_graph(graph).progress.succeeded, 2U);
  EXPECT_EQ(take_out(), "1\n2\n1\n2\n");
}

TEST_F(Graphs, TheLongestPathStartsFirst) {
  Graph graph;
  graph.add(step("lone"));
  const Graph::Node head = graph.add(step("head"));
  graph.needs(graph.add(step("tail")), head);
  EXPECT_EQ(ran(graph), (Lines{"head", "lone", "tail"}));
}

TEST_F(Graphs, PathsAreMeasuredByTheLastRunsTimes) {
  Graph graph;
  for (const char* name : {"a", "b", "c"}) {
    Job job = step(name, *name == 'b' ? "sleep 0.1" : "true");
    job.inputs = {"source"};
    graph.add(job);
  }
  ran(graph);
  std::vector<Record> records = read_journal("journal").jobs;
  std::sort(records.begin(), records.end(),
            [](const Record& left, const Record& right) { return left.elapsed > right.elapsed; });
  write_file("source", "");
  EXPECT_EQ(ran(graph), (Lines{records[0].name, records[1].name, records[2].name}));
}

TEST_F(Graphs, ADryRunListsWhatWouldRunAndChangesNothing) {
  ran(pipeline());
  write_file("b.src", "edited");
  const std::string journal = read_file("journal");
  options.dry_run = true;
  EXPECT_EQ(ran(pipeline()), Lines());
  EXPECT_EQ(take_out(),
            "sh -c 'echo b >&2; cat b.src'\nsh -c 'echo all >&2; cat out/a out/b > all'\n");
  EXPECT_EQ(read_file("journal"), journal);
  EXPECT_EQ(read_file("out/b"), "b");
}

TEST_F(Graphs, LinkedJobsStayInOneShard) {
  Graph graph;
  for (int i = 0; i < 8; ++i) {
    const std::string name = std::to_string(i);
    const Graph::Node first = graph.add(step(name + "a"));
    graph.needs(graph.add(step(name + "b")), first);
  }
  options.journal.clear();
  std::size_t total = 0;
  for (const std::uint32_t number : {1U, 2U}) {
    options.shard = {number, 2};
    const Lines names = sorted(ran(graph));
    EXPECT_LT(names.size(), 16U);
    for (std::size_t i = 0; i < names.size(); i += 2) EXPECT_EQ(names[i][0], names.at(i + 1)[0]);
    total += names.size();
  }
  EXPECT_EQ(total, 16U);
}

TEST_F(Graphs, AChainOf100000NeedsNoStack) {
  options.journal.clear();
  Graph graph;
  Job job{.arguments = {"false"}};
  for (Graph::Node node = 0; node < 100'000; ++node) {
    job.name = std::to_string(node);
    graph.add(job);
    if (node > 0) graph.needs(node, node - 1);
  }
  EXPECT_EQ(run_graph(graph).progress.skipped, 99'999U);
}

}  // namespace
}  // namespace weft::batch::test
