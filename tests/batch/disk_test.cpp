// No test can cut the power, so these watch what is forced to disk, and when.

#include <atomic>
#include <cerrno>
#include <functional>

#include "batch/sandbox.hpp"

namespace weft::batch::test {
namespace {

// Given a file's name, and gives 0 or the errno of a failure.
std::function<int(const std::string&)> on_sync;

class Disk : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    options.journal = "journal";
  }
  void TearDown() override {
    on_sync = nullptr;
    Sandbox::TearDown();
  }
};

bool journal_has(const std::string& text) { return contains(read_file("journal"), text); }

Job writer_of(const std::string& output) {
  Job job = shell("echo > " + output, output);
  job.outputs = {output};
  return job;
}

TEST_F(Disk, AJobsFilesAreForcedOutBeforeItsRecordIsWritten) {
  Job job = writer_of("made");
  job.stdout_path = "printed";
  job.stderr_copy = "complaints";
  Lines synced;
  on_sync = [&](const std::string& name) {
    if (name != "journal" && !journal_has("succeeded")) synced.push_back(name);
    return 0;
  };
  EXPECT_EQ(run_jobs({job}).exit_status(), 0);
  EXPECT_EQ(sorted(synced), (Lines{"complaints", "made", "printed"}));
}

TEST_F(Disk, ADependentRunsMeanwhileButIsRecordedAfterwards) {
  Graph graph;
  const Graph::Node first = graph.add(writer_of("made"));
  const Graph::Node second = graph.add(shell("true", "second"));
  graph.needs(second, first);
  graph.needs(graph.add(shell("touch third", "third")), second);
  on_sync = [](const std::string& name) {
    if (name != "made") return 0;
    eventually([] { return std::filesystem::exists("third"); });
    EXPECT_FALSE(journal_has("succeeded"));
    return 0;
  };
  EXPECT_EQ(run_graph(graph).progress.succeeded, 3U);
}

TEST_F(Disk, AFileThatTheDiskRefusesIsAnErrorAndNoResult) {
  on_sync = [](const std::string& name) { return name == "made" ? EIO : 0; };
  Job job = shell("echo > made; echo printed");
  job.outputs = {"made"};
  EXPECT_EQ(run_jobs({job}).error, "cannot write made: Input/output error");
  EXPECT_EQ(take_out(), "printed\n");
  EXPECT_FALSE(journal_has("succeeded"));
}

TEST_F(Disk, AnEarlierSuccessIsWithdrawnOnDiskBeforeItsOutputIsRewritten) {
  Graph graph;
  graph.add(writer_of("made"));
  run_graph(graph);
  for (const Resume resume : {Resume::kFailed, Resume::kFresh}) {
    options.resume = resume;
    std::filesystem::remove("made");
    std::atomic<bool> withdrawn = false;
    on_sync = [&](const std::string& name) {
      if (name == "journal" && !std::filesystem::exists("made") &&
          contains(lines_of(read_file("journal")).back(), "started")) {
        withdrawn = true;
      }
      return 0;
    };
    EXPECT_EQ(run_graph(graph).progress.succeeded, 1U);
    EXPECT_TRUE(withdrawn);
  }
}

TEST_F(Disk, TheJournalIsForcedOutDuringALongRunAndAtItsEnd) {
  on_sync = [](const std::string& /*name*/) {
    write_file(journal_has(R"("event":"end")") ? "at_end" : "during", "");
    return 0;
  };
  EXPECT_EQ(run_jobs({shell(await_file("during"))}).exit_status(), 0);
  EXPECT_TRUE(std::filesystem::exists("at_end"));
}

}  // namespace

// The linker sends the library's calls here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __real_fdatasync(int fd);
extern "C" int __wrap_fdatasync(int fd) {
  if (!on_sync) return __real_fdatasync(fd);
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    std::error_code gone;
    if (!std::filesystem::equivalent(entry, "/proc/self/fd/" + std::to_string(fd), gone)) continue;
    errno = on_sync(entry.path().filename());
    return errno == 0 ? 0 : -1;
  }
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace weft::batch::test
