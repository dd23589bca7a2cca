// weft on real Slurm. Each test is a bash script, whose stdout is checked.

#include <gmock/gmock.h>

#include "batch/environment.hpp"
#include "cli/quote.hpp"
#include "cli/sandbox.hpp"

namespace weft::cli {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

constexpr const char* kAids = R"sh(
await() {
  until "$@" 2>/dev/null; do
    ((SECONDS < 100)) || { echo "gave up on: $*"; cat err; exit 1; } >&2
    sleep 0.05
  done
}
export -f await
has_lines() { (($(wc -l <"$2") >= $1)); }
jobs_ever() { squeue --noheader --states=all --format=%i | wc -l; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
warn_of_limit() { scancel --batch --signal=USR1 "$1"; }
# Puts a script in front of one of Slurm's commands, which it may pass on to as $real.
intercept() {
  mkdir -p bin
  printf '#!/bin/bash\nreal=%s\n%s\n' "$(command -v "$1")" "$2" >"bin/$1"
  chmod +x "bin/$1"
  PATH=$PWD/bin:$PATH
}
)sh";

class OnSlurm : public ::testing::Test {
 protected:
  void SetUp() override {
    const Ran check = box.run(cluster_);
    if (check.status == 0) return;
    ASSERT_NE(batch::environment_variable("WEFT_REQUIRE_SLURM"), "1") << check.out << check.err;
    GTEST_SKIP() << check.out << check.err;
  }

  std::string out(const std::string& script) {
    const std::string path = box.write("../on-cluster", kAids + script);
    const Ran ran = box.run(cluster_ + " bash " + quote(path));
    err = ran.err + contents_of(box.path("err"));
    return ran.out;
  }

  void TearDown() override {
    if (HasFailure()) ADD_FAILURE() << "stderr was:\n" << err;
  }

  Sandbox box;
  std::string err;

 private:
  std::string cluster_ = quote(WEFT_SOURCE_DIR "/tests/slurm/cluster.sh");
};

TEST_F(OnSlurm, ACommandLineFillsTheGrantedSlotsAndLeavesNothingBehind) {
  EXPECT_EQ(out(R"sh(
    mkdir "it's 100%j" && cd "it's 100%j"
    meet() { echo "$SLURMD_NODENAME" >>../met; await has_lines 4 ../met; echo "$1"; }
    export -f meet has_lines
    seq 6 | weft --slurm '-N2 -n4' -k meet
    echo "status $?"
    head -n 4 ../met | sort | xargs
    ls -A
  )sh"),
            "1\n2\n3\n4\n5\n6\nstatus 0\nn1 n1 n2 n2\n");
  EXPECT_THAT(err, HasSubstr("submitted Slurm job 1."));
}

TEST_F(OnSlurm, InItsAllocationEveryByteArrivesAndFailuresAreAsAtHome) {
  box.write("inside", R"sh(
    head -c 3000000 /dev/urandom >data
    weft --slurm '' -k --pipe --block 700k cat <data | cmp - data && echo same
    weft --slurm '' -k printf %s ::: $'a\r\n\4\3\377' "'b" | od -An -tx1
    weft --slurm '' --retries 2 --timeout 2 ::: 'echo >>tries; echo bad >&2; exit 3' \
      '(setsid sleep 999 &); sleep 999' 2>err
    echo "status $?, $(wc -l <tries) tries, $(pgrep -cx sleep) left"
  )sh");
  EXPECT_EQ(out("salloc --quiet -N2 -n4 bash inside; jobs_ever"),
            "same\n 61 0d 0a 04 03 ff 27 62\nstatus 2, 2 tries, 0 left\n1\n");
  EXPECT_THAT(err, HasSubstr("bad\n"));
  EXPECT_THAT(err, ContainsRegex("exit status 3 on n[12], after 2 attempts"));
  EXPECT_THAT(err, HasSubstr("timed out"));
}

TEST_F(OnSlurm, AJobFileDrawsOnTheGrantedGpusAndMemory) {
  box.write("jobs.toml", R"(version = 1
    [resources]
    gpu = ["laptop"]
    [job.train]
    each = { matrix = { n = [1, 2, 3, 4] } }
    run = "echo $SLURMD_NODENAME:{gpu} >>met; await has_lines 4 met"
    uses = { gpu = 1, mem = "150M" }
    [job.report]
    needs = "train"
    run = "sort met | xargs"
    uses = { gpu = 2, mem = "300M" }
    stdout = "report"
    [job.huge]
    needs = "report"
    run = "true"
    uses = { mem = "301M" }
  )");
  EXPECT_EQ(out(R"sh(
    export -f has_lines
    weft -f jobs.toml --slurm '-N2 --ntasks-per-node=1 -c2 --gres=gpu:2 --mem=300M'
    echo "status $?"
    cat report
    weft -f jobs.toml --status --json | grep -o '"n[12]"' | sort -u | xargs
  )sh"),
            "status 255\nn1:0 n1:1 n2:0 n2:1\nn1 n2\n");
  EXPECT_THAT(err, HasSubstr("1 job(s) ask for more than any machine has"));
}

TEST_F(OnSlurm, ABatchResumesFromALaptopAndBack) {
  EXPECT_EQ(out(R"sh(
    batch() { weft --joblog log --resume -k "$@"; }
    job='echo {} ${SLURM_JOB_ID:-laptop}'
    batch "$job" ::: a
    batch --slurm -N2 "$job" :::: <(printf '%s\n' b a)
    batch "$job" ::: a b c
  )sh"),
            "a laptop\nb 1\nc laptop\n");
}

TEST_F(OnSlurm, WhenAWorkerDiesTheOthersFinishAndNoAttemptIsSpent) {
  EXPECT_EQ(out(R"sh(
    job() {
      exec 7>"lock$1"
      flock --nonblock 7 || echo "beside itself"
      if [[ $SLURMD_NODENAME == n2 ]]; then
        echo lost; touch doomed; kill -9 "$SLURM_TASK_PID"; sleep 999
      fi
      await test -e doomed
      echo "$1"
    }
    export -f job
    weft --slurm -N2 -k --joblog log job ::: 1 2 3
    echo "status $?"
    weft --joblog log --status --json | grep -o '"attempts": *[0-9]*' | tr -dc 0-9
  )sh"),
            "1\n2\n3\nstatus 0\n111");
  EXPECT_THAT(err, HasSubstr("lost the worker on n2"));
}

TEST_F(OnSlurm, WhenAWorkerFailsAtStartTheOthersFinish) {
  EXPECT_EQ(out(R"sh(
    intercept srun 'exec "$real" "${@/#--nodelist=n2/--nodelist=nowhere}"'
    weft --slurm -N2 -k 'await grep -q "lost the worker" err; echo {}' ::: a b 2>err
    echo "status $?"
  )sh"),
            "a\nb\nstatus 0\n");
  EXPECT_THAT(err, ContainsRegex("lost the worker on n2: it did not start: .*srun: error"));
}

TEST_F(OnSlurm, WhenANodeFailsTheOthersFinish) {
  EXPECT_EQ(out(R"sh(
    job() {
      [[ $SLURMD_NODENAME == n2 ]] && touch doomed && sleep 999
      await test -e doomed
      echo "$1"
    }
    export -f job
    weft --slurm -N2 -k job ::: a b c &
    await test -e doomed
    scontrol update NodeName=n2 State=DOWN Reason=test
    wait $!
    echo "status $?"
  )sh"),
            "a\nb\nc\nstatus 0\n");
}

// Slurm looks at time limits twice a minute, so only this test waits for Slurm's own warning.
TEST_F(OnSlurm, NearTheTimeLimitASuccessorCarriesOnWithTheSameRun) {
  EXPECT_EQ(
      out(R"sh(
    job() {
      echo "$1 in ${SLURM_JOB_ID:-laptop}" >>ran
      [[ $1$SLURM_JOB_ID == slow1 ]] && await grep -q 'time limit is near' err
      [[ $1 != bad* ]]
    }
    export -f job
    weft --joblog log -j1 job ::: bad1 bad2 2>/dev/null
    weft --joblog log --resume-failed --slurm '-n1 -t 1' \
      job ::: bad1 slow bad2 last 2>err
    echo "status $?"
    cat ran
  )sh"),
      "status 2\nbad1 in laptop\nbad2 in laptop\nbad1 in 1\nslow in 1\nbad2 in 2\nlast in 2\n");
  EXPECT_THAT(err, HasSubstr("the batch goes on in Slurm job 2"));
}

TEST_F(OnSlurm, AJobThatWouldOverrunTheLimitIsLeftToTheSuccessor) {
  EXPECT_EQ(out(R"sh(
    job() {
      [[ $1$SLURM_JOB_ID == long1 ]] && touch started && sleep 999
      echo "$1 in $SLURM_JOB_ID"
    }
    export -f job
    mkdir 'back\slash%j' && cd 'back\slash%j'
    weft --slurm '-n1 -t 10' job ::: short long &
    await test -e started
    scontrol update JobId=1 EndTime=now+20seconds
    warn_of_limit 1
    wait $!
    echo "status $?"
  )sh"),
            "short in 1\nlong in 2\nstatus 0\n");
}

TEST_F(OnSlurm, AnAllocationThatFinishedNothingHasNoSuccessor) {
  EXPECT_EQ(out(R"sh(
    weft --joblog log ::: true
    weft --joblog log --resume --slurm '-t 10' ::: true 'touch started; sleep 999' &
    await test -e started
    scontrol update JobId=1 EndTime=now+20seconds
    warn_of_limit 1
    wait $!
    echo "status $?, $(jobs_ever) job"
  )sh"),
            "status 255, 1 job\n");
  EXPECT_THAT(err, HasSubstr("finished nothing within its time limit"));
}

TEST_F(OnSlurm, ARefusalBySbatchIsPassedOn) {
  EXPECT_EQ(out("weft --slurm '-p none' echo ::: a; echo status $?; ls -A"), "status 255\n");
  EXPECT_THAT(err, HasSubstr("invalid partition specified: none"));
}

TEST_F(OnSlurm, SilenceFromSqueueIsNoFailureAndAccountingIsNeverAsked) {
  EXPECT_EQ(out(R"sh(
    count=$(command -v squeue)
    intercept squeue 'echo >>asked; (($(wc -l <asked) % 2 == 0))'
    intercept sacct 'touch accounting'
    intercept sbatch '[[ " $* " == *" --wait "* ]] && touch accounting; exec "$real" "$@"'
    export -f has_lines
    weft --slurm '' 'await has_lines 2 asked; echo {}' ::: a
    echo "status $?, $("$count" --noheader --states=all | wc -l) job"
    ls
  )sh"),
            "a\nstatus 0, 1 job\nasked\nbin\n");
  EXPECT_THAT(err, HasSubstr("the state of Slurm job 1 is unknown"));
}

TEST_F(OnSlurm, CtrlCCancelsTheAllocationAndBlamesNoJob) {
  EXPECT_EQ(out(R"sh(
    job='echo {} >>started; [ -z "$SLURM_JOB_ID" ] || sleep 999; echo {}'
    env --default-signal=INT weft --slurm -N2 --joblog log "$job" ::: a b &
    await has_lines 2 started
    kill -INT $!
    wait $!
    echo "status $?"
    await queue_is_empty
    squeue --noheader --states=all --format=%T
    pgrep -cf '^sleep 999'
    weft --joblog log --resume -k "$job" ::: a b
    ls -A | xargs
  )sh"),
            "status 130\nCANCELLED\n0\na\nb\nlog log.journal started\n");
}

// Slurm signals children first here, so a shell may get as far as `echo`, and succeed.
TEST_F(OnSlurm, AJobThatScancelCutsShortHasNoResultInAPlainRunEither) {
  box.write("script", R"sh(#!/bin/bash
    exec weft -j32 --joblog log --resume \
      'echo >>started; [ -z "$SLURM_JOB_ID" ] || sleep 999; echo {}' ::: {1..32}
  )sh");
  EXPECT_EQ(out(R"sh(
    sbatch --quiet --output=early --error=err script
    await has_lines 32 started
    scancel 1
    await queue_is_empty
    cat early
    bash script | wc -l
  )sh"),
            "32\n");
}

TEST_F(OnSlurm, ABatchOutlivesItsTerminal) {
  EXPECT_EQ(out(R"sh(
    echo a | env --default-signal=HUP setsid weft --slurm '' \
      'touch started; await test -e go; echo {}' &
    await test -e started
    kill -HUP -- -$!
    wait $!
    echo "status $?"
    touch go
    await queue_is_empty
    cat .weft-slurm-*/stdout .weft-slurm-*/status
  )sh"),
            "status 129\na\n0");
}

TEST_F(OnSlurm, AJobCancelledInTheQueueEndsTheCommand) {
  EXPECT_EQ(out(R"sh(
    weft --slurm --hold echo ::: a 2>err &
    await grep -q submitted err
    scancel 1
    wait $!
    echo "status $?"
  )sh"),
            "status 255\n");
  EXPECT_THAT(err, HasSubstr("Slurm job 1 ended as CANCELLED"));
}

TEST_F(OnSlurm, AResumedJobNeverRunsBesideTheOrphanOfAKilledCoordinator) {
  box.write("inside", R"sh(
    job='exec 7>lock; flock --nonblock 7 || echo beside itself
         [ -e started ] || { trap "" TERM; touch started; sleep 999; }; echo {}'
    weft --slurm '' --joblog log "$job" ::: a &
    await test -e started
    kill -9 $!
    wait $!
    weft --joblog log --resume "$job" ::: a
  )sh");
  EXPECT_EQ(out("salloc --quiet bash inside"), "a\n");
}

}  // namespace
}  // namespace weft::cli
