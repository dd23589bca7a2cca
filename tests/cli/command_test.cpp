#include <gmock/gmock.h>

#include "cli/sandbox.hpp"

// The weft program, where it goes beyond GNU parallel or differs from it.
namespace weft::cli {
namespace {

using testing::HasSubstr;

class Command : public testing::Test {
 protected:
  Sandbox sandbox_;
};

TEST_F(Command, ValuesArriveAsTheSameBytesInAnyQuotes) {
  const std::string values = R"(::: "a'b" 'c"d' '$(touch X)' $'e\nf' $'\xff' '{}{1}')";
  for (const char* const command :
       {R"('printf %s/ {}')", R"('printf %s/ "{}"')", R"("printf %s/ '{}'")",
        R"(/usr/bin/printf %s/)", R"(-q sh -c 'printf %s/ "{}"')"}) {
    EXPECT_EQ(sandbox_.out("weft -k " + std::string(command) + ' ' + values),
              "a'b/c\"d/$(touch X)/e\nf/\xff/{}{1}/")
        << command;
  }
  EXPECT_FALSE(sandbox_.has("X"));
}

TEST_F(Command, FullCommandLinesFitBesideALargeEnvironment) {
  for (const char* const command : {"/bin/echo", "'/bin/echo {} | cat'"}) {
    sandbox_.out(std::string(R"(
      ulimit -s 4500
      for i in {1..10}; do export "BIG$i=`printf %0100000d 0`"; done
      seq 500000 | weft -k -X )") +
                 command + " | tr ' ' '\\n' | cmp - <(seq 500000)");
  }
}

TEST_F(Command, AnOversizedItemFailsAlone) {
  const Ran ran = sandbox_.run("printf 'a\\nb\\n%0200000d\\nc\\n' 0 | weft -k -X echo");
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.out, "a b\nc\n");
  EXPECT_LT(ran.err.size(), 2000);
}

TEST_F(Command, TheFirstJobPrintsBeforeTheSecondLineExists) {
  // The writer gives the second line only after it has read the first job's output.
  EXPECT_EQ(sandbox_.out(R"(mkfifo back
    { echo a; exec 3<back; read -r line <&3; echo "saw-$line"; exec >&-; cat <&3 >rest; } |
      weft echo >back
    cat rest)"),
            "saw-a\n");
}

TEST_F(Command, AJobMayLeaveItsBlockUnread) {
  EXPECT_EQ(sandbox_.out("seq 100000 | weft --pipe head -1"), "1\n");
}

TEST_F(Command, AnEndlessInputCanBeHalted) {
  EXPECT_EQ(sandbox_.run("yes 3 | weft --halt now,fail=1 exit").status, 3);
}

TEST_F(Command, AHaltDoesNotWaitForMoreInput) {
  EXPECT_EQ(
      sandbox_.run("mkfifo in; exec 3<>in; echo 3 >&3; weft --halt now,fail=1 exit <in").status, 3);
}

TEST_F(Command, ABadRowInAFileIsRefusedBeforeAnyJobRuns) {
  const Ran ran = sandbox_.run("printf '1,2\\n3\\n' >t; weft --csv echo {2} :::: t");
  EXPECT_EQ(ran.status, 255);
  EXPECT_EQ(ran.out, "");
  EXPECT_THAT(ran.err, HasSubstr("t:2: {2} names no column"));
}

TEST_F(Command, ABadRowInAPipeStopsNewJobs) {
  const Ran ran = sandbox_.run("printf '1,2\\n3\\n5,6\\n' | weft --csv echo {2}");
  EXPECT_EQ(ran.status, 255);
  EXPECT_EQ(ran.out, "2\n");
  EXPECT_THAT(ran.err, HasSubstr("stdin:2: "));
}

TEST_F(Command, TheShellIsTheOneThatStartedIt) {
  const std::string ask = "weft 'echo ${BASH_VERSION:+bash}{}' ::: .";
  EXPECT_EQ(sandbox_.out("SHELL=/bin/dash " + ask + "; true"), "bash.\n");
  EXPECT_EQ(sandbox_.out("PARALLEL_SHELL=dash " + ask), ".\n");
  sandbox_.write("in-dash", ask + "; true");
  EXPECT_EQ(sandbox_.out("SHELL=/bin/bash dash in-dash"), ".\n");
}

TEST_F(Command, ResumingKnowsJobsByTheirValues) {
  EXPECT_EQ(
      sandbox_.out("weft -k --joblog l echo ::: a b; weft -k --joblog l --resume echo ::: c b a a"),
      "a\nb\nc\na\n");
}

TEST_F(Command, FilledCommandLinesResumeWhateverTheNumberOfSlots) {
  EXPECT_EQ(sandbox_
                .run(R"(touch a b
    weft -j2 -kX --joblog l ls ::: a b c d; touch c d
    weft -j3 -kX --joblog l --resume-failed ls ::: a b c d)")
                .out,
            "a\nb\nc\nd\n");
}

TEST_F(Command, OtherPlaceholderSpellingsAreOtherJobs) {
  EXPECT_EQ(sandbox_.out(R"(
    weft --header : --joblog l echo {a} ::: a 1 ::: b 2
    weft --header : --joblog l --resume echo {a} ::: b 1 ::: a 2)"),
            "1\n2\n");
}

TEST_F(Command, ShardsRunEveryJobOnce) {
  sandbox_.out(
      "for i in 1 2 3; do seq 30 | weft --shard $i/3 echo; done | sort -n | cmp - <(seq 30)");
}

TEST_F(Command, ShardsOnUnlikeMachinesRunEveryValueOfABatchOnce) {
  sandbox_.out(R"(for n in 8 30000; do
    for i in 1 2 3; do seq $n | weft -X -j$i --shard $i/3 echo; done |
      tr ' ' '\n' | sort -n | cmp - <(seq $n) || exit
  done)");
}

TEST_F(Command, ShardsShareAJobLog) {
  EXPECT_EQ(
      sandbox_.out("for i in 1 2 3; do weft --joblog log --shard $i/3 true ::: {1..30} & done;"
                   "wait; grep -c ^Seq log; grep -c true log"),
      "1\n30\n");
}

TEST_F(Command, AJobLogOnAnOpenFileKeepsWhatElseIsWrittenThere) {
  EXPECT_EQ(sandbox_.out(R"(
    echo earlier > o
    weft -j1 --joblog - echo ::: a b >> o
    weft --joblog /dev/stderr 'echo {} >&2' ::: c 2>> o
    weft --joblog /dev/fd/3 true ::: d 3>> o
    weft --joblog - echo ::: e > p
    weft --joblog +- echo ::: f >> p
    cut -f1 o p | xargs)"),
            "earlier Seq a 1 b 2 Seq c 1 1 Seq e 1 f 1\n");
}

TEST_F(Command, AJobLogOnStdoutSplitsNoOutput) {
  sandbox_.out(R"(
    weft -j8 --joblog - 'seq {}' ::: 200000 $(yes 0 | head -40) | cat > o
    grep -x -A199999 1 o | cmp - <(seq 200000))");
}

TEST_F(Command, AFolderIsRefusedAsAJobLog) {
  EXPECT_THAT(sandbox_.run("mkdir d; weft --joblog d true ::: a").err, HasSubstr("is a folder"));
  EXPECT_FALSE(sandbox_.has("d.journal"));
}

TEST_F(Command, OnlyTheChosenStatusesAreRetried) {
  EXPECT_EQ(
      sandbox_.run("weft -j1 --retries 3 --retry-on 2 'echo {} >>n; exit {}' ::: 1 2; cat n").out,
      "1\n2\n2\n2\n");
}

TEST_F(Command, AScriptWithNoInterpreterLineRunsInTheShellThatWasSkipped) {
  sandbox_.write("bin/s", "[[ $1 == 'a b' ]] && echo {1..3}\n");
  sandbox_.write("f.toml", "job.a.run = \"s 'a b'\"\njob.b.run = ['bin/s', 'a b']\n");
  EXPECT_EQ(sandbox_.out(R"(
    chmod +x bin/s; mkdir decoy; touch decoy/s; PATH=decoy:f.toml:bin:$PATH
    weft bin/s ::: 'a b'; weft s ::: 'a b'; weft -f f.toml)"),
            "1 2 3\n1 2 3\n1 2 3\n1 2 3\n");
}

TEST_F(Command, ATimeoutOfZeroIsNone) {
  EXPECT_EQ(sandbox_.out("weft --timeout 0 'sleep 0.1; echo {}' ::: a"), "a\n");
}

TEST_F(Command, ADryRunCreatesNothing) {
  EXPECT_EQ(sandbox_.out("weft --dry-run --joblog l --results r --workdir w touch ::: a; ls"),
            "touch a\n");
}

TEST_F(Command, AFailedWriteIsAnError) {
  EXPECT_EQ(sandbox_.run("weft --help >/dev/full").status, 255);
}

}  // namespace
}  // namespace weft::cli
