#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <deque>
#include <random>

#include "batch/sandbox.hpp"
#include "batch/spool.hpp"

namespace weft::batch::test {
namespace {

using namespace std::chrono_literals;

std::string print_letters(char letter, std::size_t count) {
  return "head -c " + std::to_string(count) + " /dev/zero | tr '\\0' " + letter + "; ";
}

// Each run of one byte as that byte and its length, so that a failure is readable.
Lines runs_in(const std::string& text) {
  Lines runs;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_not_of(text[start], start), text.size());
    if (text[start] != '\n') runs.push_back(text[start] + std::to_string(end - start));
    start = end;
  }
  return runs;
}

std::string read_to_end(const Descriptor& reader) {
  std::string text;
  std::array<char, 65536> buffer{};
  for (ssize_t size = 0; (size = ::read(reader.get(), buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), static_cast<std::size_t>(size));
  }
  return text;
}

class Output : public Sandbox {
 protected:
  /// Sends the batch's stdout into a pipe, and gives the end to read.
  Descriptor pipe_out() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
    writer = Descriptor(ends[1]);
    options.out = writer.get();
    return Descriptor(ends[0]);
  }

  /// The stdout of a batch that may write only a megabyte to any file, and so to TMPDIR.
  std::string run_cramped(const std::vector<Job>& jobs, int exit_status = 0) {
    const Descriptor reader = pipe_out();
    Runner runner([&] {
      const rlimit limit{1 << 20, 1 << 20};
      ::setrlimit(RLIMIT_FSIZE, &limit);
      return run_jobs(jobs);
    });
    writer.close();
    std::string text = read_to_end(reader);
    EXPECT_EQ(runner.wait(), exit_status);
    return text;
  }

  Descriptor writer;
};

TEST_F(Output, EachJobsOutputComesWholeWhenItEnds) {
  run_jobs({shell("echo a1; echo A >&2; touch begun; until grep -q b .out; do sleep 0.01; done; "
                  "echo a2"),
            shell(await_file("begun") + "echo b; echo B >&2")});
  EXPECT_EQ(take_out(), "b\na1\na2\n");
  EXPECT_EQ(take_err(), "B\nA\n");
}

TEST_F(Output, KeepOrderHoldsBackLaterJobs) {
  options.keep_order = true;
  run_jobs({shell(await_file("last") + "echo 1"), shell("echo 2"), shell("echo 3; touch last")});
  EXPECT_EQ(take_out(), "1\n2\n3\n");
}

TEST_F(Output, LinesComeWhileTheJobRunsButNeverInPart) {
  options.grouping = Grouping::kLine;
  run_jobs({shell("printf 'a\\nhalf'; until grep -q b .out; do sleep 0.01; done; echo way"),
            shell("until grep -q a .out; do sleep 0.01; done; echo b")});
  EXPECT_EQ(take_out(), "a\nb\nhalfway\n");
}

TEST_F(Output, OrderedLinesAreDueAsSoonAsTheJobBeforeEnds) {
  options.grouping = Grouping::kLine;
  options.keep_order = true;
  run_jobs({shell(await_file("said") + "echo a"),
            shell("echo b; touch said; until grep -q b .out; do sleep 0.01; done; echo c")});
  EXPECT_EQ(take_out(), "a\nb\nc\n");
}

TEST_F(Output, UngroupedBytesComeAtOnce) {
  options.grouping = Grouping::kNone;
  run_jobs({shell("printf a; until grep -q a .out; do sleep 0.01; done; printf b")});
  EXPECT_EQ(take_out(), "ab");
}

TEST_F(Output, EveryLineIsTagged) {
  Job job = shell("printf 'a\\n\\nb'; echo c >&2");
  job.tag = "slot" + granted_slot() + "\t";
  run_jobs({job});
  EXPECT_EQ(take_out(), "slot1\ta\nslot1\t\nslot1\tb");
  EXPECT_EQ(take_err(), "slot1\tc\n");
}

TEST_F(Output, OnlyTheLastAttemptsOutputIsWritten) {
  Job job = shell("[ -e tried ] && echo second && exit; touch tried; " +
                  print_letters('x', 1'000'000) + "false");
  job.retry.attempts = 2;
  EXPECT_EQ(run_jobs({job}).exit_status(), 0);
  EXPECT_EQ(take_out(), "second\n");
}

TEST_F(Output, ALoneJobsLargeOutputArrivesIntactInAFileAndInAPipe) {
  std::string expected;
  for (int i = 1; i <= 500'000; ++i) expected += std::to_string(i) + '\n';
  const Job job = shell("seq 500000");
  const Descriptor file(::open("file", O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  options.out = file.get();
  options.slots = 1;
  run_jobs({job, job});
  EXPECT_TRUE(read_file("file") == expected + expected);

  const Descriptor reader = pipe_out();
  Runner runner([&] { return run_jobs({job}); });
  writer.close();
  EXPECT_TRUE(read_to_end(reader) == expected);
}

TEST_F(Output, SpilledOutputArrivesIntactInAFileWhetherOrNotThatAppends) {
  std::string expected;
  for (int i = 1; i <= 500'000; ++i) expected += std::to_string(i) + '\n';
  Job job = shell("seq 500000");
  job.retry.attempts = 2;  // So it may not stream.
  for (const int mode : {O_TRUNC, O_APPEND}) {
    const Descriptor file(::open("file", O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0600));
    options.out = file.get();
    run_jobs({job, job});
  }
  EXPECT_TRUE(read_file("file") == expected + expected + expected + expected);
}

TEST_F(Output, SpilledOutputThatAPipeStillHoldsIsNotOverwritten) {
  options.slots = 1;
  options.journal = "journal";  // So they may not stream.
  const Descriptor reader = pipe_out();
  Runner runner([&] {
    return run_jobs(
        {shell(print_letters('a', 300'000)), shell(print_letters('b', 600'000) + "touch spilled")});
  });
  writer.close();
  eventually([] { return std::filesystem::exists("spilled"); });
  EXPECT_EQ(runs_in(read_to_end(reader)), (Lines{"a300000", "b600000"}));
}

TEST_F(Output, ASpillThatIsGivenBackAsItIsCopiedArrivesIntact) {
  options.journal = "journal";
  const Descriptor file(::open("file", O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  options.out = file.get();
  run_jobs({shell(print_letters('a', 20'000'000) + print_letters('b', 20'000'000))});
  EXPECT_EQ(run_jobs({shell("{ " + print_letters('a', 20'000'000) + print_letters('b', 20'000'000) +
                            "} | cmp - file")})
                .exit_status(),
            0);
}

TEST_F(Output, AJobMayReopenItsStdoutOrLeaveItNonBlocking) {
  options.slots = 1;
  run_jobs({shell("echo a; echo b > /dev/stdout; dd oflag=nonblock status=none"),
            shell("awk '/^flags/ { print $2 }' /proc/self/fdinfo/1")});
  EXPECT_EQ(take_out(), "a\nb\n01\n");
}

class Groupings : public Output, public ::testing::WithParamInterface<std::tuple<Grouping, bool>> {
 protected:
  void SetUp() override {
    Output::SetUp();
    std::tie(options.grouping, options.keep_order) = GetParam();
  }

  void expect_runs(const std::string& text, const Lines& expected) {
    EXPECT_EQ(options.keep_order ? runs_in(text) : sorted(runs_in(text)), expected);
  }
};

TEST_P(Groupings, MegabyteLinesStayPureInAPipe) {
  options.slots = 8;
  std::vector<Job> jobs;
  Lines expected;
  for (char letter = 'a'; letter <= 'h'; ++letter) {
    jobs.push_back(shell(print_letters(letter, 1'000'000) + "echo"));
    expected.push_back(letter + std::string("1000000"));
  }
  const Descriptor reader = pipe_out();
  Runner runner([&] { return run_jobs(jobs); });
  writer.close();
  expect_runs(read_to_end(reader), expected);
  EXPECT_EQ(runner.wait(), 0);
}

TEST_P(Groupings, WhenTmpdirIsFullOneJobStreamsAndTheOthersWait) {
  const std::string text = run_cramped({shell(print_letters('a', 10'000'000) + "echo"),
                                        shell(print_letters('b', 10'000'000) + "echo"),
                                        shell(print_letters('c', 10) + "echo")});
  expect_runs(text, {"a10000000", "b10000000", "c10"});
  EXPECT_TRUE(contains(take_err(), "weft: warning: cannot hold more output in "));
}

INSTANTIATE_TEST_SUITE_P(Each, Groupings,
                         ::testing::Combine(::testing::Values(Grouping::kJob, Grouping::kLine),
                                            ::testing::Bool()));

TEST_F(Output, AnAttemptWhoseOutputHadToBeWrittenIsTheLast) {
  Job job = shell("[ -e tried ] && echo second && exit; touch tried; " +
                  print_letters('x', 3'000'000) + "false");
  job.retry.attempts = 2;
  EXPECT_EQ(runs_in(run_cramped({job}, 1)), Lines{"x3000000"});
  EXPECT_TRUE(contains(take_err(), "job 1 is not tried again"));
}

TEST_F(Output, TheTimeoutOfAJobThatWaitsForRoomIsPaused) {
  options.keep_order = true;
  Job held = shell(print_letters('b', 3'000'000));
  held.timeout = 2s;
  const Job slow = shell("until grep -q warning .err; do sleep 0.01; done; sleep 2.1; printf a");
  EXPECT_EQ(runs_in(run_cramped({slow, held})), (Lines{"a1", "b3000000"}));
}

class OrderedGroupings : public Groupings {};

TEST_P(OrderedGroupings, JobsThatWaitForRoomGiveWayToTheEarliestJobsRetry) {
  // The first job needs both slots, which the next two take during its delay.
  Job retried = shell("[ -e tried ] || { touch tried; exit 1; }; echo a");
  retried.uses.slots = 2;
  retried.retry.attempts = 2;
  retried.retry.delay = 200ms;
  expect_runs(run_cramped({retried, shell(print_letters('b', 3'000'000) + "echo"),
                           shell(print_letters('c', 3'000'000) + "echo"), shell("echo d")}),
              {"a1", "b3000000", "c3000000", "d1"});
}

INSTANTIATE_TEST_SUITE_P(Each, OrderedGroupings,
                         ::testing::Combine(::testing::Values(Grouping::kJob, Grouping::kLine),
                                            ::testing::Values(true)));

TEST_F(Output, AFailedWriteIsAnErrorAndTheJobIsNotRecorded) {
  const Descriptor full(::open("/dev/full", O_WRONLY | O_CLOEXEC));
  options.out = full.get();
  options.journal = "journal";
  const Summary summary = run_jobs({shell("echo lost")});
  EXPECT_EQ(summary.error, "cannot write standard output: No space left on device");
  EXPECT_EQ(summary.exit_status(), 255);
  EXPECT_EQ(read_journal("journal").jobs.at(0).state, State::kStarted);
}

TEST_F(Output, AReaderThatGoesAwayStopsTheRun) {
  pipe_out().close();
  EXPECT_EQ(run_jobs({shell("sleep 999"), shell("echo unread")}).signal, SIGPIPE);
}

TEST_F(Output, AReaderThatStallsCannotKeepASignalFromEndingTheRun) {
  const Descriptor reader = pipe_out();
  options.cancel_on_signal = true;
  Runner runner([&] { return run_jobs({shell(print_letters('a', 200'000))}); });
  pollfd begun{reader.get(), POLLIN, 0};
  ASSERT_EQ(::poll(&begun, 1, -1), 1);
  runner.send(SIGTERM);
  EXPECT_EQ(runner.wait(), -SIGTERM);
}

TEST_F(Output, StdoutAppearsAtItsPathOnlyOnSuccess) {
  Job good = shell("echo new; test ! -e made/good");
  good.stdout_path = "made/good";
  Job bad = shell("echo new; false");
  bad.stdout_path = "made/bad";
  std::filesystem::create_directory("made");
  write_file("made/bad", "old\n");
  EXPECT_EQ(run_jobs({good, bad}).exit_status(), 1);
  EXPECT_EQ(read_file("made/good") + read_file("made/bad") + take_out(), "new\nold\n");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("made"), {}), 2);
}

TEST_F(Output, StdoutGoesThroughALinkRatherThanReplacingIt) {
  write_file("real", "old\n");
  std::filesystem::create_symlink("real", "link");
  Job job = shell("echo new");
  job.stdout_path = "link";
  run_jobs({job});
  EXPECT_EQ(read_file("real"), "new\n");
}

TEST_F(Output, LogFilesTakeTheOutputOfAFailureToo) {
  Job job = shell("echo out; echo err >&2; false");
  job.stdout_copy = "r/1/stdout";
  job.stderr_copy = "r/1/stderr";
  job.sequence_copy = "r/1/seq";
  run_jobs({job});
  EXPECT_EQ(read_file("r/1/stdout") + read_file("r/1/stderr") + read_file("r/1/seq"),
            "out\nerr\n1");
  EXPECT_EQ(take_out() + take_err(), "");
}

TEST(Spools, GiveBackTheirBytesInOrderWhileSharingFiles) {
  std::mt19937 random(1);
  SpoolSpace space;
  std::deque<Spool> spools;
  while (spools.size() < SpoolSpace::kMostFiles + 3) spools.emplace_back(space);
  std::vector<std::string> expected(spools.size());
  std::string piece;
  for (int step = 0; step < 1000; ++step) {
    const std::size_t which = random() % spools.size();
    if (random() % 2 == 0) {
      const std::string bytes(random() % 400'000, static_cast<char>(step));
      ASSERT_TRUE(spools[which].append(bytes));
      expected[which] += bytes;
    } else {
      spools[which].pop(piece);
      ASSERT_TRUE(expected[which].starts_with(piece));
      expected[which].erase(0, piece.size());
    }
    ASSERT_EQ(spools[which].empty(), expected[which].empty());
  }
}

}  // namespace
}  // namespace weft::batch::test
