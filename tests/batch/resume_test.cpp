#include <algorithm>

#include "batch/identity.hpp"
#include "batch/journal_format.hpp"
#include "batch/occurrences.hpp"
#include "batch/sandbox.hpp"

namespace weft::batch::test {
namespace {

// Each prints its value, and fails if a file of that name exists.
std::vector<Job> echoes(const Lines& values) {
  std::vector<Job> jobs;
  for (const std::string& value : values) {
    jobs.push_back({.arguments = {"sh", "-c", "echo $0; test ! -e $0", value},
                    .recipe = "echo {}",
                    .values = {value}});
  }
  return jobs;
}

Lines numbers_below(int count) {
  Lines values;
  for (int i = 0; i < count; ++i) values.push_back("v" + std::to_string(i));
  return values;
}

class Resuming : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    options.journal = "journal";
    options.keep_order = true;
  }

  Lines ran(const Lines& values) {
    last = run_jobs(echoes(values));
    return lines_of(take_out());
  }

  /// The values whose record of success does not stand whole in `text`.
  static Lines lost_from(const std::string& text, const std::string& original, Lines values) {
    for (const std::string& line : lines_of(original)) {
      if (!contains(line, R"("succeeded")") || !contains(text, line)) continue;
      std::erase_if(values, [&](const auto& value) { return contains(line, '"' + value + '"'); });
    }
    return values;
  }

  Summary last;
};

TEST_F(Resuming, AJobIsKnownByItsValuesAndNotItsPosition) {
  EXPECT_EQ(ran({"a", "b"}), (Lines{"a", "b"}));
  EXPECT_EQ(ran({"c", "b", "a"}), Lines{"c"});
  EXPECT_EQ(last.progress.reused, 2U);
  EXPECT_EQ(last.exit_status(), 0);
}

TEST_F(Resuming, EqualValuesAreSeparateJobs) {
  EXPECT_EQ(ran({"a", "a"}), (Lines{"a", "a"}));
  EXPECT_EQ(ran({"a", "a", "a"}), Lines{"a"});
}

TEST_F(Resuming, LimitsAreNotPartOfAJobButItsRecipeAndDirectoryAre) {
  Job job = echoes({"a"})[0];
  run_jobs({job});
  job.timeout = std::chrono::hours(1);
  job.uses.slots = 2;
  job.retry.attempts = 3;
  EXPECT_EQ(run_jobs({job}).progress.reused, 1U);
  job.recipe = "echo  {}";
  EXPECT_EQ(run_jobs({job}).progress.reused, 0U);
  job.directory = "/";
  EXPECT_EQ(run_jobs({job}).progress.reused, 0U);
}

TEST_F(Resuming, ABatchCanBeMovedWithItsJournal) {
  std::filesystem::create_directory("here");
  std::filesystem::current_path("here");
  ran({"a"});
  std::filesystem::current_path("..");
  std::filesystem::rename("here", "there");
  std::filesystem::current_path("there");
  EXPECT_EQ(ran({"a"}), Lines());
}

TEST_F(Resuming, AFailureStandsUnlessFailuresAreToRunAgain) {
  write_file("b", "");
  ran({"a", "b"});
  std::filesystem::remove("b");
  options.resume = Resume::kUnfinished;
  EXPECT_EQ(ran({"a", "b"}), Lines());
  EXPECT_EQ(last.exit_status(), 1);
  options.resume = Resume::kFailed;
  EXPECT_EQ(ran({"a", "b"}), Lines{"b"});
  EXPECT_EQ(last.exit_status(), 0);
}

TEST_F(Resuming, AnUnfinishedJournalIsReplacedOnlyOnRequest) {
  options.slots = 1;
  options.halt = {.when = Halt::When::kSoon, .on = Halt::On::kDone};
  options.resume = Resume::kNo;
  ran({"a", "b"});
  options.halt = {};
  const std::string before = read_file("journal");
  EXPECT_TRUE(contains(refusal_of([&] { ran({"a", "b"}); }), "unfinished"));
  EXPECT_EQ(read_file("journal"), before);
  options.resume = Resume::kFresh;
  EXPECT_EQ(ran({"a", "b"}), (Lines{"a", "b"}));
  options.resume = Resume::kNo;
  EXPECT_EQ(ran({"a", "b"}), (Lines{"a", "b"}));
}

TEST_F(Resuming, AFileThatIsNoJournalIsLeftAlone) {
  write_file("journal", "my thesis\n");
  options.resume = Resume::kFresh;
  EXPECT_EQ(refusal_of([&] { ran({"a"}); }), "journal is not a weft journal");
  EXPECT_EQ(read_file("journal"), "my thesis\n");
}

TEST_F(Resuming, AJournalOfALaterVersionIsRefused) {
  write_file("journal", seal_line(R"({"weft_journal":2,"event":"run")"));
  EXPECT_TRUE(contains(refusal_of([&] { ran({"a"}); }), "format version 2"));
}

TEST_F(Resuming, ASecondLiveRunIsRefusedAndTheFirstCanBeWatched) {
  Runner first([&] { return run_jobs({shell("touch ready; " + await_file("go"))}); });
  eventually([] { return std::filesystem::exists("ready"); });
  EXPECT_EQ(refusal_of([&] { ran({"a"}); }), "another run is using journal");
  const Journal journal = read_journal("journal");
  EXPECT_TRUE(journal.live);
  EXPECT_EQ(journal.jobs.at(0).state, State::kStarted);
  write_file("go", "");
  EXPECT_EQ(first.wait(), 0);
  EXPECT_FALSE(read_journal("journal").live);
}

TEST_F(Resuming, AJournalCutAtAnyByteLosesOnlyTheRecordsCut) {
  const Lines values = numbers_below(2);
  ran(values);
  const std::string whole = read_file("journal");
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    SCOPED_TRACE(size);
    write_file("journal", whole.substr(0, size));
    const Lines lost = lost_from(whole.substr(0, size), whole, values);
    // Starting processes at every byte would take long; the decision is the same.
    options.dry_run = size % 37 != 0;
    ASSERT_EQ(ran(values).size(), lost.size());
    if (!options.dry_run) {
      ASSERT_EQ(ran(values), Lines());
    }
  }
}

TEST_F(Resuming, AZeroedBlockLosesOnlyItsRecordsAndIsWarnedOfOnce) {
  const Lines values = numbers_below(40);
  ran(values);
  const std::string whole = read_file("journal");
  const std::string damaged = std::string(whole).replace(whole.size() / 2, 4096, 4096, '\0');
  write_file("journal", damaged);
  const Lines lost = lost_from(damaged, whole, values);
  EXPECT_GT(lost.size(), 0U);
  EXPECT_EQ(ran(values), lost);
  EXPECT_TRUE(contains(take_err(), "torn or damaged"));
  EXPECT_EQ(ran(values), Lines());
  EXPECT_EQ(take_err(), "");
}

TEST_F(Resuming, AChangedByteCannotTurnAFailureIntoASuccess) {
  write_file("a", "");
  ran({"a"});
  std::string text = read_file("journal");
  write_file("journal", text.replace(text.find("failed"), 6, "succeeded"));
  EXPECT_EQ(ran({"a"}), Lines{"a"});
}

TEST_F(Resuming, TheJournalSaysWhatFailedAndWhy) {
  Job job = shell("head -c 5000 /dev/zero | tr '\\0' x >&2; printf 'end\\377' >&2; exit 3");
  job.display = "the \"command\"";
  job.retry.attempts = 2;
  run_jobs({job});
  const Journal journal = read_journal("journal");
  const Record& record = journal.jobs.at(0);
  EXPECT_EQ(record.command, job.display);
  EXPECT_EQ(record.attempts, 2U);
  EXPECT_EQ(record.ending.describe(), "exit status 3");
  EXPECT_EQ(record.stderr_tail, std::string(2044, 'x') + "end\xFF");
  EXPECT_EQ(journal.runs.at(0).total, 1U);
  EXPECT_TRUE(journal.runs.at(0).complete);
}

TEST_F(Resuming, TextThatIsNotUtf8ComesBackAsTheSameBytes) {
  Job job = shell("true");
  job.values = {"caf\xE9", "café", "\xED\xA0\x80"};
  run_jobs({job});
  EXPECT_EQ(read_journal("journal").jobs.at(0).values, job.values);
  EXPECT_TRUE(contains(read_file("journal"), R"("values":[{"base64":"Y2Fm6Q=="},"café",)"));
}

TEST_F(Resuming, AnUnfinishedRunIsNotReplacedEvenIfItsFirstLineIsLost) {
  ran({"a", "b"});
  const std::string finished = read_file("journal");
  write_file("journal", finished + encode_line(Record{.id = {1, 1}}));
  options.resume = Resume::kNo;
  EXPECT_TRUE(contains(refusal_of([&] { ran({"a"}); }), "unfinished"));
}

TEST_F(Resuming, TheJobLogHasGnuParallelsColumns) {
  options.joblog = "log";
  options.slots = 1;
  run_jobs({shell("echo hi\nexit 3")});
  run_jobs({shell("kill -9 $$")});
  const Lines rows = lines_of(read_file("log"));
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[0], "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand");
  EXPECT_TRUE(rows[1].starts_with("1\t:\t"));
  EXPECT_TRUE(rows[1].ends_with(std::string("\t0\t3\t3\t0\tsh -c 'echo hi") + '\0' + "exit 3'"));
  EXPECT_TRUE(rows[2].ends_with("\t0\t0\t0\t9\tsh -c 'kill -9 $$'"));
}

TEST_F(Resuming, ShardsPartitionTheJobsWhateverTheirOrder) {
  options.journal.clear();
  Lines values = numbers_below(30);
  values.insert(values.end(), 3, "same");
  Lines all;
  for (std::uint32_t index = 0; index < 3; ++index) {
    options.shard = {index + 1, 3};
    const Lines part = ran(values);
    EXPECT_LT(part.size(), values.size());
    EXPECT_EQ(last.progress.total, part.size());
    all.insert(all.end(), part.begin(), part.end());
    std::reverse(values.begin(), values.end());
  }
  EXPECT_EQ(sorted(all), sorted(values));
}

// The sample is never regenerated: every release must read it, and know its jobs again.
TEST_F(Resuming, AVersion1JournalStillResumes) {
  std::filesystem::copy_file(WEFT_JOURNAL_SAMPLE, "journal");
  Graph graph;
  Job first = echoes({"a"})[0];
  first.name = "first";
  const Graph::Node second = graph.add(shell("echo second", "second"));
  graph.needs(second, graph.add(first));
  graph.needs(graph.add(shell("true", "skipped")), graph.add(shell("echo no >&2; exit 3", "bad")));
  const Journal journal = read_journal("journal");
  EXPECT_EQ(journal.damaged, 0U);
  EXPECT_EQ(journal.jobs.size(), 5U);
  EXPECT_EQ(run_graph(graph).progress.reused, 2U);
  EXPECT_EQ(ran({"streamed"}), Lines());
}

TEST(Occurrence, CountsEachKeyApart) {
  Occurrences occurrences;
  for (std::uint64_t round = 0; round < 3; ++round) {
    for (std::uint64_t key = 0; key < 20'000; ++key) {
      ASSERT_EQ(occurrences.next(Hasher().add(key).id()), round);
    }
  }
}

}  // namespace
}  // namespace weft::batch::test
