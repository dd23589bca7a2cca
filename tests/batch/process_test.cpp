#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <weft/subprocess.hpp>

#include "batch/sandbox.hpp"
#include "batch/spawn.hpp"

namespace weft::batch::test {
namespace {

using namespace std::chrono_literals;
using Processes = Sandbox;

// Starts three processes that resist being stopped, and lists them in `pids`: one that has left
// the session and lost its parent, one that has also cleared its environment, and a plain child.
const std::string kStubbornFamily = R"(
  trap "" TERM
  (setsid sleep 99 & echo $! >> pids)
  (env -i setsid sh -c 'sleep 99 & echo $! >> pids' )
  sleep 99 & echo $! >> pids
  touch ready
)";

void expect_family_gone() {
  EXPECT_EQ(lines_of(read_file("pids")).size(), 3U);
  EXPECT_EQ(survivors("pids"), std::vector<pid_t>());
}

void await_ready() {
  eventually([] { return std::filesystem::exists("ready"); });
}

void become_unprivileged() {
  constexpr uid_t kNobody = 65534;
  if (::geteuid() != 0) return;
  std::filesystem::permissions(".", std::filesystem::perms::all);
  if (::setgroups(0, nullptr) != 0 || ::setgid(kNobody) != 0 || ::setuid(kNobody) != 0)
    exit_child(99);
  ::prctl(PR_SET_DUMPABLE, 1);  // As after an exec; otherwise /proc/self would stay root's.
}

TEST_F(Processes, ArgumentsArriveByteForByte) {
  const std::string value = "a'b \"c\" $(touch X)\n\xff{}";
  EXPECT_EQ(run_jobs({{.arguments = {"printf", "%s", value}}}).exit_status(), 0);
  EXPECT_EQ(take_out(), value);
}

TEST_F(Processes, AJobGetsItsDirectoryEnvironmentAndInput) {
  std::filesystem::create_directory("there");
  const std::string input(3'000'000, 'x');
  options.keep_order = true;
  run_jobs({{.arguments = {"printenv", "PWD", "HOME"},
             .directory = "there",
             .extra_environment = {"HOME=a b"}},
            {.arguments = {"wc", "-c"}, .input = input},
            {.arguments = {"head", "-c2"}, .input = input}});
  EXPECT_EQ(take_out(), std::filesystem::canonical("there").string() + "\na b\n3000000\nxx");
}

TEST_F(Processes, AJobStartsClean) {
  const Descriptor stray(::open("/dev/null", O_RDONLY));
  options.keep_order = true;
  Runner runner([&] {
    ::signal(SIGUSR1, SIG_IGN);
    ::signal(SIGCHLD, SIG_IGN);
    return run_jobs({{.arguments = {"readlink", "/proc/self/fd/0"}},
                     {.arguments = {"ls", "-m", "/proc/self/fd"}},
                     {.arguments = {"grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"}},
                     {.arguments = {"cat", "/dev/tty"}}});
  });
  EXPECT_EQ(runner.wait(), 1);
  // The fourth descriptor is ls's own.
  EXPECT_EQ(lines_of(take_out()), (Lines{"/dev/null", "0, 1, 2, 3", "SigBlk:\t0000000000000000",
                                         "SigIgn:\t0000000000000000"}));
  EXPECT_TRUE(contains(take_err(), "/dev/tty"));
}

TEST_F(Processes, ACommandThatCannotRunFailsAlone) {
  write_file("plain", "");
  options.slots = 1;
  const Summary summary = run_jobs({{.arguments = {"no-such-program"}},
                                    {.arguments = {"./plain"}},
                                    {.arguments = {"echo", std::string(200'000, 'x')}},
                                    {.arguments = {"true"}, .directory = "nowhere"},
                                    {.arguments = {"echo", std::string("a\0b", 3)}},
                                    {.arguments = {"echo", "fine"}}});
  std::vector<int> statuses;
  for (const Record& record : summary.failures) statuses.push_back(record.ending.exit_status());
  EXPECT_EQ(statuses, (std::vector{127, 126, 126, 126, 1}));
  EXPECT_EQ(take_out(), "fine\n");
  EXPECT_EQ(
      lines_of(take_err()),
      (Lines{"weft: no-such-program: command not found", "weft: ./plain: Permission denied",
             "weft: echo: Argument list too long", "weft: nowhere: No such file or directory"}));
}

TEST_F(Processes, NothingSurvivesATimeout) {
  Job job = shell(kStubbornFamily + "wait");
  job.timeout = 500ms;
  const Summary summary = run_jobs({job});
  ASSERT_EQ(summary.failures.size(), 1U);
  EXPECT_TRUE(summary.failures[0].ending.timed_out);
  EXPECT_EQ(survivors("pids"), std::vector<pid_t>());
}

TEST_F(Processes, NothingSurvivesAFailedAttempt) {
  EXPECT_EQ(run_jobs({shell(kStubbornFamily + "exit 1")}).exit_status(), 1);
  expect_family_gone();
}

TEST_F(Processes, NothingSurvivesAnAttemptThatLacksAnOutput) {
  Job job = shell(kStubbornFamily);
  job.outputs = {"never"};
  EXPECT_EQ(run_jobs({job}).failures.at(0).ending.describe(), "it did not write never");
  expect_family_gone();
}

TEST_F(Processes, NothingSurvivesAHalt) {
  options.halt.when = Halt::When::kNow;
  const Summary summary =
      run_jobs({shell(kStubbornFamily + "wait"), shell(await_file("ready") + "exit 7")});
  EXPECT_EQ(summary.exit_status(), 7);
  expect_family_gone();
}

TEST_F(Processes, NothingSurvivesThatKeepsMovingToANewProcess) {
  write_file("hop", "[ -e stop ] || { setsid sh ./hop & }\n");
  // With this many bystanders, a hopper lives for less time than a scan of /proc takes.
  const Subprocess crowd({"sh", "-c", "for i in $(seq 500); do sleep 99 & done; touch full; wait"});
  eventually([] { return std::filesystem::exists("full"); });
  // The lock is held for as long as any hopper lives.
  run_jobs({shell("exec 9> lock; flock 9; trap '' TERM; sh ./hop; exit 1")});
  EXPECT_EQ(run_jobs({shell("flock -n lock true")}).exit_status(), 0);
  write_file("stop", "");
}

TEST_F(Processes, AJobMayCleanUpOnSigterm) {
  options.kill_after = 1h;
  options.halt.when = Halt::When::kNow;
  run_jobs({shell("trap 'touch cleaned; exit' TERM; touch ready; while :; do sleep 0.01; done"),
            shell(await_file("ready") + "false")});
  EXPECT_TRUE(std::filesystem::exists("cleaned"));
}

TEST_F(Processes, AJobThatKillsItsKeeperFailsAndTheRestRun) {
  options.slots = 1;
  const Summary summary =
      run_jobs({shell("sleep 99 & echo $! > pids; kill -9 $PPID; wait"), shell("echo next")});
  EXPECT_EQ(summary.exit_status(), 1);
  EXPECT_EQ(take_out(), "next\n");
  EXPECT_EQ(survivors("pids"), std::vector<pid_t>());
}

TEST_F(Processes, WhatASuccessLeftBehindStaysAndMayGoOnWriting) {
  options.slots = 1;
  const std::string daemon = "(" + await_file("go") + "seq 100000 && touch lived) & echo hi";
  EXPECT_EQ(run_jobs({shell(daemon), shell(kStubbornFamily + "exit 1")}).exit_status(), 1);
  EXPECT_EQ(take_out(), "hi\n");
  write_file("go", "");
  eventually([] { return std::filesystem::exists("lived"); });
}

Job bash(const std::string& script) { return {.arguments = {"bash", "-c", script}}; }

TEST_F(Processes, WhatASlowFilterPrintsIsPartOfItsJobsOutput) {
  Job to_file = bash("exec > >(sleep 0.1; sort); echo b; echo a");
  to_file.stdout_path = "sorted";
  const Job failing = bash("exec 2> >(sleep 0.1; cat >&2); echo c >&2; exit 1");
  EXPECT_EQ(run_jobs({to_file, failing}).exit_status(), 1);
  EXPECT_EQ(read_file("sorted"), "a\nb\n");
  EXPECT_EQ(take_err(), "c\n");
}

TEST_F(Processes, AFilterIsWaitedForWhereverItWrites) {
  for (const char* const script :
       {"echo a 2>err > >(sleep 0.1; sort >out)",
        R"(: 'a & b' "c \" & d" \&; echo a 2>err > >(sleep 0.1; sort >out))",
        "exec >log 2>&1; echo a > >(sleep 0.1; sort >out)",
        "exec > >(tee out) 2>&1; echo a > >(sleep 0.1; sort)"}) {
    write_file("out", "");
    EXPECT_EQ(run_jobs({bash(script)}).exit_status(), 0);
    EXPECT_EQ(read_file("out"), "a\n") << script;
  }
}

TEST_F(Processes, OnlyAnIdleProcessOfAScriptIsGivenUpOn) {
  options.slots = 3;
  options.keep_order = true;
  write_file("server", "echo settings > >(until [ -e go ]; do sleep 1; done; touch lived)");
  write_file("busy", R"(echo b > >(
    until ((SECONDS > 11)); do for ((i = 0; i < 5000; i++)); do :; done; sleep 0.1; done; cat))");
  const Job idle = bash("true && echo a 2>&1 > >(sleep 11; cat)");
  EXPECT_EQ(run_jobs({idle, bash(". busy"), bash(". server")}).exit_status(), 0);
  EXPECT_EQ(take_out(), "a\nb\n");
  EXPECT_TRUE(
      take_err().ends_with("is left running, and what it prints from now on is discarded\n"));
  write_file("go", "");
  eventually([] { return std::filesystem::exists("lived"); });
}

TEST_F(Processes, ATimeoutStopsAFilter) {
  Job job = bash("echo > >(echo $BASHPID > pids; exec sleep 99)");
  job.timeout = 500ms;
  EXPECT_TRUE(run_jobs({job}).failures.at(0).ending.timed_out);
  EXPECT_EQ(survivors("pids"), std::vector<pid_t>());
}

TEST_F(Processes, AFilterThatIsALoopOfTheShellIsWaitedFor) {
  run_jobs({bash("seq 3000 > >(while read -r line; do echo $line; done)")});
  EXPECT_EQ(lines_of(take_out()).size(), 3000U);
}

TEST_F(Processes, NothingInTheBackgroundIsTakenForAFilter) {
  write_file("linger", await_file("go") + "echo >> lived");
  std::vector<Job> jobs{
      bash("echo settings | sh linger &"),
      bash("(sh linger; :) <<< settings &"),
      bash("echo a | while read -r x; do sh linger; done &"),
      bash("echo settings | setsid -f sh linger"),
      bash("echo settings | timeout 99 sh linger >/dev/null 2>&1 &"),
      bash("f() { sh linger; }; echo settings | f >log 2>&1 & echo > >(cat)"),
      {.arguments = {"perl", "-MIPC::Open3", "-e", "open3(my $i, my $o, 0, 'sh linger')"}},
      {.arguments = {"perl", "-e", "fork or exec 'sh', 'linger'"}, .input = "a"}};
  for (Job& job : jobs) job.timeout = 9s;  // A filter would be waited for beyond this.
  EXPECT_EQ(run_jobs(jobs).exit_status(), 0);
  write_file("go", "");
  eventually([&] { return read_file("lived").size() == jobs.size(); });
}

TEST_F(Processes, AJobHasTheSchedulingPolicyOfItsRun) {
  const Job job{.arguments = {"cut", "-d ", "-f41", "/proc/self/stat"}};
  for (const int policy : {SCHED_OTHER, SCHED_BATCH, SCHED_IDLE}) {
    Runner runner([&] {
      const sched_param none{};
      ::sched_setscheduler(0, policy, &none);
      return run_jobs({job});
    });
    EXPECT_EQ(runner.wait(), 0);
    EXPECT_EQ(take_out(), std::to_string(policy) + '\n');
  }
}

TEST_F(Processes, StoppingOneJobSparesAnothersOrphans) {
  const Summary summary =
      run_jobs({shell("(setsid sleep 99 & echo $! > other); touch begun; " + await_file("after") +
                      "kill $(cat other)"),
                shell(await_file("begun") + kStubbornFamily + "exit 1"), shell("touch after")});
  EXPECT_EQ(summary.progress.succeeded, 2U);
}

class Signalled : public Sandbox, public ::testing::WithParamInterface<int> {};

TEST_P(Signalled, NothingSurvivesAndTheRunDiesByTheSignal) {
  options.cancel_on_signal = true;
  Runner runner([&] {
    become_unprivileged();
    return run_jobs({shell(kStubbornFamily + "wait")});
  });
  await_ready();
  runner.send(GetParam());
  EXPECT_EQ(runner.wait(), -GetParam());
  if (GetParam() == SIGKILL) eventually([] { return survivors("pids").empty(); });
  expect_family_gone();
}

INSTANTIATE_TEST_SUITE_P(Each, Signalled, ::testing::Values(SIGINT, SIGTERM, SIGHUP, SIGKILL));

TEST_F(Processes, AResultIsHeldBackOnceItsKeeperIsSignalledAndThenStands) {
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(run_jobs({shell("kill -CONT $PPID; echo done")}).exit_status(), 0);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 1s);
  EXPECT_EQ(take_out(), "done\n");
}

TEST_F(Processes, AJobDoesNotTimeOutWhileItsResultIsHeldBack) {
  Job job = shell("kill -CONT $PPID; echo done");
  job.timeout = 900ms;
  const bool succeeded = run_jobs({job}).exit_status() == 0;
  EXPECT_EQ(succeeded, take_out() == "done\n");
}

TEST_F(Processes, AnIgnoredHangupStaysIgnored) {
  options.cancel_on_signal = true;
  Runner runner([&] {
    ::signal(SIGHUP, SIG_IGN);
    return run_jobs({shell("touch ready; " + await_file("go"))});
  });
  await_ready();
  runner.send(SIGHUP);
  write_file("go", "");
  EXPECT_EQ(runner.wait(), 0);
}

TEST_F(Processes, SuspendingTheRunSuspendsItsJobs) {
  options.cancel_on_signal = true;
  Runner runner([&] {
    ::setpgid(0, 0);  // An orphaned process group could not be suspended.
    ::signal(SIGTSTP, SIG_DFL);
    return run_jobs(
        {shell("sleep 999 & echo $! > pid; touch ready; " + await_file("go") + "kill $!")});
  });
  await_ready();
  runner.send(SIGTSTP);
  const std::string status = "/proc/" + lines_of(read_file("pid")).at(0) + "/stat";
  eventually([&] { return contains(read_file(status), ") T ") && runner.is_suspended(); });
  write_file("go", "");
  runner.send(SIGCONT);
  EXPECT_EQ(runner.wait(), 0);
}

TEST_F(Processes, AResumedJobNeverRunsBesideItsOrphan) {
  options.journal = "journal";
  const Job job =
      shell("exec 9> lock; flock -n 9 || exit; [ -e ready ] && exit; " + kStubbornFamily + "wait");
  Runner first([&] { return run_jobs({job}); });
  await_ready();
  first.send(SIGKILL);
  first.wait();
  EXPECT_EQ(run_jobs({job}).exit_status(), 0);
  expect_family_gone();
}

TEST_F(Processes, ALowLimitOnOpenFilesNeitherStopsManyJobsNorLeaksToThem) {
  options.slots = 500;
  options.keep_order = true;
  std::vector<Job> jobs{shell(await_file("last") + "ulimit -Sn")};
  Lines expected{"64"};
  for (int i = 1; i < 150; ++i) {
    expected.push_back(std::to_string(i));
    jobs.push_back({.arguments = {"echo", expected.back()}});
  }
  jobs.push_back(shell("touch last"));
  Runner runner([&] {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 64;
    ::setrlimit(RLIMIT_NOFILE, &limit);
    return run_jobs(jobs);
  });
  EXPECT_EQ(runner.wait(), 0);
  EXPECT_EQ(lines_of(take_out()), expected);
}

TEST_F(Processes, AFailedSpawnIsWaitedOut) {
#if defined(__clang__)
#if __has_feature(undefined_behavior_sanitizer)
  GTEST_SKIP() << "UBSan checks a virtual call through a pipe, and here no descriptor is left";
#endif
#endif
  options.slots = 20;
  Runner runner([&] {
    // Descriptors that the run does not know of leave room for only a few jobs.
    const rlimit limit{200, 200};
    ::setrlimit(RLIMIT_NOFILE, &limit);
    while (::dup(0) < 170) {
    }
    return run_jobs(std::vector(40, Job{.arguments = {"echo"}}));
  });
  EXPECT_EQ(runner.wait(), 0);
  EXPECT_EQ(take_out(), std::string(40, '\n'));
}

}  // namespace
}  // namespace weft::batch::test
