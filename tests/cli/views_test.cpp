#include <gmock/gmock.h>

#include "cli/overview.hpp"
#include "cli/printable.hpp"
#include "cli/progress_line.hpp"
#include "cli/sandbox.hpp"

namespace weft::cli {
namespace {

using std::chrono::seconds;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

batch::Record record_of(const std::string& name, int start, int took,
                        const std::string& waited_for) {
  return {.state = batch::State::kSucceeded,
          .name = name,
          .start = batch::WallTime(seconds(start)),
          .elapsed = seconds(took),
          .waited_for = waited_for};
}

Overview hostile_batch() {
  const std::string text = "</script><img src=x>\033[2J\xFF";
  batch::Record job = record_of(text, 0, 1, "");
  job.state = batch::State::kFailed;
  job.ending.exit_code = 1;
  job.command = text;
  job.stderr_tail = text;
  return {text, {.jobs = {job}}};
}

TEST(Progress, ShowsDoneRunningFailedAndTimeLeft) {
  const batch::Progress progress{.total = 100,
                                 .running = 2,
                                 .succeeded = 9,
                                 .failed = 1,
                                 .reused = 40,
                                 .elapsed = seconds(20)};
  EXPECT_EQ(describe_progress(progress, 80, false),
            "[##########          ]  50%  50/100 done, 2 running, 1 failed, 1m40s left");
  EXPECT_THAT(describe_progress(progress, 80, true), HasSubstr("\033[31m1 failed\033[0m"));
  EXPECT_EQ(describe_progress(progress, 12, false), "50/100 done");
}

TEST(Progress, NeverReachesStdout) {
  const Ran ran = Sandbox().run("weft --bar echo ::: a");
  EXPECT_EQ(ran.out, "a\n");
  EXPECT_THAT(ran.err, HasSubstr("100%  1/1 done, 0 running, 0 failed"));
  EXPECT_THAT(ran.err, Not(HasSubstr("\033")));
}

TEST(Overview, TheCriticalPathLeadsToTheJobThatEndedLast) {
  const Overview overview("f", {.jobs = {record_of("a", 0, 1, "d"), record_of("b", 0, 9, ""),
                                         record_of("c", 1, 9, "a"), record_of("d", 10, 1, "c")}});
  EXPECT_THAT(overview.critical_path(), ElementsAre(0, 2, 3));
}

TEST(Overview, AJobsTextStaysText) {
  EXPECT_THAT(status_text(hostile_batch()), Not(HasSubstr("\033")));
  EXPECT_THAT(status_json(hostile_batch()), Not(HasSubstr("\xFF")));
  const std::string page = report_page(hostile_batch());
  EXPECT_THAT(page, Not(HasSubstr("<img")));
  EXPECT_THAT(page, HasSubstr("\\u003c/script>\\u003cimg"));
}

TEST(Status, SaysWhatFailedAndWhy) {
  Sandbox sandbox;
  sandbox.write("f.toml", R"(
    job.a = { run = "echo no disk >&2; exit 3", attempts = 2 }
    job.b = { run = "true", needs = "a" }
    job.c = { run = "true" })");
  const Ran ran = sandbox.run("weft -f f.toml");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("weft: 1 of 3 jobs failed, 1 skipped\n"
                                 "  a: exit status 3, after 2 attempts\n"));
  const std::string status = sandbox.out("weft -f f.toml --status");
  EXPECT_THAT(status, HasSubstr("f.toml: finished: 3 jobs, 1 succeeded, 1 failed, 1 skipped\n"));
  EXPECT_THAT(status, HasSubstr("  $ echo no disk >&2; exit 3\n  | no disk\n"));
  EXPECT_THAT(sandbox.out("weft -f f.toml --status --json"), HasSubstr(R"("stderr":"no disk\n")"));
  EXPECT_THAT(sandbox.out("weft -f f.toml --report r.html; cat r.html"), HasSubstr("no disk"));

  EXPECT_EQ(
      sandbox.out("sed -i 's/exit 3/exit 0/' f.toml; weft -f f.toml; weft -f f.toml --status"),
      "f.toml: finished: 3 jobs, 3 succeeded\n");
}

TEST(Status, ForgetsJobsThatHaveLeftTheBatch) {
  Sandbox sandbox;
  sandbox.write("f.toml", "job.a.run = 'false'\njob.b.run = 'true'\n");
  EXPECT_EQ(
      sandbox.out("weft -f f.toml; sed -i 1d f.toml; weft -f f.toml; weft -f f.toml --status"),
      "f.toml: finished: 1 job, 1 succeeded\n");
  EXPECT_EQ(sandbox.out("weft --joblog l false ::: a; weft --joblog l --resume true ::: a; weft "
                        "--joblog l --status"),
            "l: finished: 1 job, 1 succeeded\n");
}

TEST(Status, KeepsValuesThatAreNotUtf8Apart) {
  Sandbox sandbox;
  sandbox.run(R"(weft --joblog l false ::: $'a\xff' $'a\xfe' é)");
  EXPECT_THAT(sandbox.out("weft --joblog l --status"),
              testing::AllOf(HasSubstr(R"(failed: false 'a\xff')"), HasSubstr(R"('a\xfe')")));
  EXPECT_THAT(sandbox.out("weft --joblog l --status --json"),
              testing::AllOf(HasSubstr(R"("values":["a\\xff"],"values_base64":["Yf8="]})"),
                             HasSubstr(R"("values":["é"]})")));
}

TEST(Printable, SpellsOutAllButWellFormedHarmlessCharacters) {
  EXPECT_EQ(printable("é€😀\t\n\x1B\xC2\x9B"), "é€😀\t\\n\\x1b\\u009b");
  EXPECT_EQ(printable("\xED\xA0\x80\xC0\x80\xE2\x82"), R"(\xed\xa0\x80\xc0\x80\xe2\x82)");
  EXPECT_EQ(printable("a€€€", 2), "a€...");
}

TEST(Status, WorksDuringARun) {
  EXPECT_THAT(
      Sandbox().run("weft -j1 --joblog log ::: false 'weft --joblog log --status' true").out,
      testing::AllOf(HasSubstr("log: running: 3 jobs, 1 failed"), HasSubstr("failed: false")));
}

TEST(FailureSummary, GivesACommandThatRerunsOnlyTheFailures) {
  Sandbox sandbox;
  const Ran ran = sandbox.run("touch b; weft -k 'echo {}; test -e {}' ::: 'a 1' b \"c'\"");
  EXPECT_EQ(ran.status, 2);
  const std::string lead = "To run only these again: ";
  ASSERT_THAT(ran.err, HasSubstr(lead));
  EXPECT_EQ(sandbox.run(ran.err.substr(ran.err.find(lead) + lead.size())).out, "a 1\nc'\n");
}

TEST(FailureSummary, OffersNoCommandThatWouldRenumberTheJobs) {
  const Ran ran = Sandbox().run("weft 'echo {} > out{#}; test {} = a' ::: a b");
  EXPECT_THAT(ran.err, HasSubstr("With --joblog FILE, a later --resume-failed"));
}

TEST(FailureSummary, SpellsOutBytesThatAreNotUtf8AndOffersNoCommandThatCopyingWouldChange) {
  const Ran ran = Sandbox().run("weft false ::: 'a\xff' 'é€'");
  EXPECT_THAT(ran.err, HasSubstr(R"(false 'a\xff': exit status 1)"));
  EXPECT_THAT(ran.err, HasSubstr("false 'é€': exit status 1"));
  EXPECT_THAT(ran.err, testing::Not(HasSubstr(":::")));
}

}  // namespace
}  // namespace weft::cli
