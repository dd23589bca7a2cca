#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <string>
#include <vector>

#include "io/io_support.hpp"

namespace weft::test {
namespace {

Subprocess shell(const std::string& script, SubprocessOptions options = {}) {
  return Subprocess({"sh", "-c", script}, options);
}

Coro<std::string> output_of(Subprocess child) { co_return (co_await child.communicate()).out; }

bool has_children() {
  siginfo_t ignored{};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

WEFT_SUITE(Subprocesses);

TEST_P(Subprocesses, CommunicateMoreThanThePipesHold) {
  run([]() -> Coro<> {
    const Subprocess child = shell("head -c 300000 /dev/zero >&2; cat; exit 3",
                                   {.in = kPipe, .out = kPipe, .err = kPipe});
    const std::string input(500'000, 'x');
    const Subprocess::Output output = co_await child.communicate(input);
    EXPECT_TRUE(output.out == input);
    EXPECT_EQ(output.err.size(), 300'000);
    EXPECT_EQ(output.returncode, 3);
    EXPECT_EQ(child.returncode(), 3);
  });
}

TEST_P(Subprocesses, NeedNotReadTheirInputButMustHaveAPipeForIt) {
  run([]() -> Coro<> {
    const std::string input(500'000, 'x');
    const Subprocess deaf = shell("exit 0", {.in = kPipe});
    EXPECT_EQ((co_await deaf.communicate(input)).returncode, 0);
    const Subprocess pipeless = shell("exit 0");
    EXPECT_THROW(co_await pipeless.communicate(input), std::system_error);
  });
}

TEST_P(Subprocesses, TellEveryWaiterTheSignalThatKilledThem) {
  run([]() -> Coro<> {
    const Subprocess child = shell("exec cat", {.in = kPipe});
    const auto first = started(child.wait());
    const auto second = started(child.wait());
    EXPECT_EQ(child.returncode(), std::nullopt);
    child.terminate();
    EXPECT_EQ(co_await first, -SIGTERM);
    EXPECT_EQ(co_await second, -SIGTERM);
    EXPECT_NO_THROW(child.kill());
  });
}

TEST_P(Subprocesses, GoOnAndLoseNoOutputAfterACancel) {
  run([]() -> Coro<> {
    const auto [gate, childs_gate] = raw_sockets();
    fcntl(childs_gate.get(), F_SETFL, 0);
    const Subprocess child = shell("echo early; exec >&-; echo >&0; read x; echo late >&2",
                                   {.in = childs_gate, .out = kPipe, .err = kPipe});
    const auto first = started(child.communicate());
    co_await readable(gate.get());
    first.cancel();
    EXPECT_TRUE((co_await settle(first)).cancelled());
    shutdown(gate.get(), SHUT_WR);
    const Subprocess::Output output = co_await child.communicate();
    EXPECT_EQ(output.out, "early\n");
    EXPECT_EQ(output.err, "late\n");
  });
}

TEST_P(Subprocesses, LeaveNoZombieOrDescriptor) {
  run([]() -> Coro<> {
    const auto before = open_descriptors();
    for (int round = 0; round < 5; ++round) {
      const auto owner = started(output_of(shell("exec sleep 1000", {.out = kPipe})));
      owner.cancel();
      EXPECT_TRUE((co_await settle(owner)).cancelled());

      const auto orphaned = started(shell("exec sleep 1000", {.in = kPipe}).wait());
      EXPECT_EQ(co_await orphaned, -SIGKILL);
    }
    EXPECT_EQ(open_descriptors(), before);
    EXPECT_FALSE(has_children());
  });
}

TEST_P(Subprocesses, TakeTheirDescendantsWithThem) {
  run([]() -> Coro<> {
    Descriptor grandchild;
    {
      const Subprocess child =
          shell("(setsid sh -c 'echo $$; exec sleep 999'; :); :", {.out = kPipe});
      const std::string pid = co_await child.out().readline();
      grandchild = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, std::stoi(pid), 0)));
    }
    co_await readable(grandchild.get());
  });
  EXPECT_FALSE(has_children());
}

TEST(Subprocess, StartsWithNoBlockedSignalAndNoStrayDescriptor) {
  const Descriptor stray(fcntl(STDERR_FILENO, F_DUPFD, 100));
  sigset_t all;
  sigfillset(&all);
  sigset_t earlier;
  pthread_sigmask(SIG_BLOCK, &all, &earlier);
  Subprocess mask({"grep", "SigBlk", "/proc/self/status"}, {.out = kPipe});
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  EXPECT_EQ(weft::run(output_of(std::move(mask))), "SigBlk:\t0000000000000000\n");
  // The fourth is the folder that ls is reading.
  EXPECT_EQ(
      weft::run(output_of(Subprocess({"ls", "/proc/self/fd"}, {.in = kDevNull, .out = kPipe}))),
      "0\n1\n2\n3\n");
}

TEST(Subprocess, TakesItsArgumentsDirectoryAndEnvironmentAsGiven) {
  const std::vector<std::string> environment{"WORD=a $b"};
  Subprocess child({"sh", "-c", R"(pwd; echo "$WORD,$HOME,$0" >&2; read x || echo none)", "; *"},
                   {.in = kDevNull,
                    .out = kPipe,
                    .err = kStdout,
                    .directory = "/proc",
                    .environment = &environment});
  EXPECT_EQ(weft::run(output_of(std::move(child))), "/proc\na $b,,; *\nnone\n");
}

TEST(Subprocess, CanLeadASessionOfItsOwn) {
  const Subprocess child({"cat"}, {.in = kPipe, .start_new_session = true});
  EXPECT_EQ(getsid(child.pid()), child.pid());
}

TEST(Subprocess, SaysWhyItCannotStartAndLeaksNothing) {
  const auto before = open_descriptors();
  EXPECT_EQ(error_from([] { Subprocess({"/no/such/program"}, {.out = kPipe}); }),
            std::errc::no_such_file_or_directory);
  EXPECT_EQ(error_from([] { shell("true", {.directory = "/no/such/folder"}); }),
            std::errc::no_such_file_or_directory);
  EXPECT_EQ(error_from([] { shell(std::string("true\0false", 10)); }), std::errc::invalid_argument);
  EXPECT_EQ(error_from([] { shell("true", {.out = kStdout}); }), std::errc::invalid_argument);
  EXPECT_EQ(error_from([] { Subprocess(std::vector<std::string>{}); }),
            std::errc::invalid_argument);
  EXPECT_EQ(open_descriptors(), before);
  EXPECT_FALSE(has_children());
}

TEST(DuplicatesExample, StopsCleanlyOnCtrlC) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(testing::TempDir()) / ("weft-holes-" + std::to_string(getpid()));
  fs::create_directory(folder);
  for (const char* name : {"a", "b"}) {
    std::ofstream(folder / name).close();
    fs::resize_file(folder / name, std::uintmax_t{1} << 40);  // All one hole.
  }
  const SignalSet not_ignored_in_the_child{SIGINT};
  const Subprocess finder({WEFT_DUPLICATES_EXAMPLE, folder}, {.out = kPipe, .err = kPipe});
  EXPECT_EQ(weft::run(finder.err().readline()), "comparing 2 files\n");
  finder.send_signal(SIGINT);
  const Subprocess::Output output = weft::run(finder.communicate());
  EXPECT_EQ(output.out, "");
  EXPECT_EQ(output.err, "interrupted\n");
  EXPECT_EQ(output.returncode, 130);
  fs::remove_all(folder);
}

}  // namespace weft::test
