#include <csignal>
#include <map>
#include <random>
#include <thread>

#include "batch/sandbox.hpp"

namespace weft::batch::test {
namespace {

// The processes that stand in this directory, as every job and keeper of a run here does.
std::size_t processes_here() {
  const std::filesystem::path here = std::filesystem::current_path();
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::error_code gone;
    if (!entry.is_symlink(gone) &&
        std::filesystem::read_symlink(entry.path() / "cwd", gone) == here) {
      ++count;
    }
  }
  return count;
}

struct CrashSize {
  std::size_t jobs;
  int kills;
};

class Crashes : public Sandbox {
 protected:
  // Each job checks that its prerequisites' outputs are whole, and writes its own in two parts. It
  // holds a lock, and so does a child that has left its session, to show any orphan beside it.
  void build(std::size_t jobs) {
    for (std::size_t i = 0; i < jobs; ++i) {
      const std::string name = std::to_string(i);
      std::string script = "exec 9> locks/" + name + "; flock -n 9 || echo " + name +
                           " >> overlaps; trap '' TERM; setsid sleep 99 & ";
      std::vector<Graph::Node> needed;
      for (int edge = 0; i >= 8 && edge < 2; ++edge) {
        needed.push_back(static_cast<Graph::Node>(random_() % (i - 4)));
        script += "grep -q end out/" + std::to_string(needed.back()) + " || exit; ";
      }
      Job job = shell(script + "echo " + name + "; sleep 0.01; echo end; kill -9 $!; wait", name);
      job.stdout_path = "out/" + name;
      const Graph::Node node = graph_.add(job);
      for (const Graph::Node prerequisite : needed) graph_.needs(node, prerequisite);
    }
  }

  // Half the kills come at any time from the very start; the rest soon after the journal has grown,
  // so that the batch moves on however slow the machine is.
  void kill_one_run() {
    const std::uintmax_t size_before = std::filesystem::file_size("journal");
    Runner runner([&] { return run_graph(graph_); });
    if (random_() % 2 == 0) {
      const std::uintmax_t target = size_before + (random_() % 6000);
      eventually(
          [&] { return runner.has_ended() || std::filesystem::file_size("journal") > target; });
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random_() % 10'000));
    runner.send(SIGKILL);
    ASSERT_EQ(runner.wait(), -SIGKILL) << "the batch ended before its last kill";
  }

  void survive(CrashSize size) {
    options.journal = "journal";
    options.slots = 4;
    write_file("journal", "");
    std::filesystem::create_directory("locks");
    build(size.jobs);
    for (int kill = 0; kill < size.kills; ++kill) ASSERT_NO_FATAL_FAILURE(kill_one_run());
    EXPECT_EQ(run_graph(graph_).exit_status(), 0) << take_err();

    std::map<std::string, int> successes;
    for (const std::string& line : lines_of(read_file("journal"))) {
      if (contains(line, R"("state":"succeeded")")) ++successes[line.substr(0, line.find("state"))];
    }
    EXPECT_EQ(successes.size(), size.jobs);
    for (const auto& [id, count] : successes) EXPECT_EQ(count, 1) << id;
    for (std::size_t i = 0; i < size.jobs; ++i) {
      EXPECT_EQ(read_file("out/" + std::to_string(i)), std::to_string(i) + "\nend\n");
    }
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator("out"), {}),
              static_cast<std::ptrdiff_t>(size.jobs));
    EXPECT_EQ(read_file("overlaps"), "");
    eventually([] { return processes_here() == 1; });
  }

 private:
  std::mt19937 random_{20};
  Graph graph_;
};

TEST_F(Crashes, EveryResultIsThereOnceAndNoProcessIsLeft) { survive({.jobs = 200, .kills = 20}); }

// Run it with --gtest_also_run_disabled_tests.
TEST_F(Crashes, DISABLED_AtFullSize) { survive({.jobs = 1000, .kills = 200}); }

}  // namespace
}  // namespace weft::batch::test
