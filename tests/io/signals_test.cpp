#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "io/io_support.hpp"

namespace weft::test {
namespace {

auto handler_of(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

void raise_here(int signal) { EXPECT_EQ(raise(signal), 0); }

}  // namespace

WEFT_SUITE(Signals);

TEST_P(Signals, ReachEverySetInOrderFromAnyThread) {
  run([]() -> Coro<> {
    const SignalSet both{SIGUSR1, SIGUSR2, SIGUSR1};
    const SignalSet second{SIGUSR2};
    const auto waiter = started(second.next());
    std::thread([] {
      for (const int signal : {SIGUSR1, SIGUSR2, SIGUSR1}) raise_here(signal);
    }).join();
    EXPECT_EQ(co_await waiter, SIGUSR2);
    for (const int signal : {SIGUSR1, SIGUSR2, SIGUSR1}) EXPECT_EQ(co_await both.next(), signal);
    kill(getpid(), SIGUSR2);
    EXPECT_EQ(co_await both.next(), SIGUSR2);
    EXPECT_EQ(co_await second.next(), SIGUSR2);
  });
}

TEST_P(Signals, StayInTheSetWhenAWaitIsCancelled) {
  run([]() -> Coro<> {
    const SignalSet signals{SIGUSR1};
    const auto waiter = started(signals.next());
    waiter.cancel();
    raise_here(SIGUSR1);
    EXPECT_TRUE((co_await settle(waiter)).cancelled());
    EXPECT_EQ(co_await signals.next(), SIGUSR1);
  });
}

TEST_P(Signals, AreTakenOnlyByTheWinnerOfARace) {
  const SignalSet signals{SIGUSR1, SIGUSR2};
  raise_here(SIGUSR1);
  raise_here(SIGUSR2);
  EXPECT_EQ(run(race(signals.next(), signals.next())), SIGUSR1);
  EXPECT_EQ(run(signals.next()), SIGUSR2);
}

TEST(SignalSet, RestoresTheEarlierActionWhenTheLastOneGoes) {
  const auto original = std::signal(SIGUSR1, SIG_IGN);
  {
    const SignalSet outer{SIGUSR1};
    static_cast<void>(SignalSet{SIGUSR1});
    EXPECT_NE(handler_of(SIGUSR1), SIG_IGN);
  }
  EXPECT_EQ(std::signal(SIGUSR1, original), SIG_IGN);
}

TEST(SignalSet, RefusesWhatCannotBeCaughtAndChangesNothing) {
  const auto original = handler_of(SIGUSR1);
  for (const int signal : {SIGKILL, SIGSEGV, 0, 1000}) {
    EXPECT_EQ(error_from([&] { SignalSet({SIGUSR1, signal}); }), std::errc::invalid_argument);
    EXPECT_EQ(handler_of(SIGUSR1), original);
  }
}

// ThreadSanitizer holds signals back in the child of a fork() among threads.
#ifndef WEFT_UNDER_TSAN
TEST(SignalSet, DoesNotHearTheSignalsOfAForkedChild) {
  const SignalSet signals{SIGUSR1, SIGUSR2};
  const pid_t child = fork();
  if (child == 0) _exit(raise(SIGUSR1));
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGUSR1);
  raise_here(SIGUSR2);
  EXPECT_EQ(weft::run(signals.next()), SIGUSR2);
}
#endif

TEST(CancelOnSignal, IsOffByDefault) {
  const auto original = handler_of(SIGTERM);
  EXPECT_EQ(weft::run([]() -> Coro<decltype(SIG_DFL)> { co_return handler_of(SIGTERM); }),
            original);
}

TEST(CancelOnSignal, LetsTheCoroutineCleanUpEvenIfEveryWorkerIsBusy) {
  const auto original = handler_of(SIGTERM);
  bool cleaned_up = false;
  const auto work = [&]() -> Coro<> {
    kill(getpid(), SIGTERM);
    while (current_task().cancelling() == 0) std::this_thread::yield();
    const Outcome<> outcome = co_await settle(sleep(std::chrono::hours(1)));
    co_await yield_now();
    cleaned_up = true;
    co_await propagate(outcome.status());
  };
  EXPECT_THROW(weft::run(work, {.workers = 1, .cancel_on_signal = true}), CancelledError);
  EXPECT_TRUE(cleaned_up);
  EXPECT_EQ(handler_of(SIGTERM), original);
}

TEST(CancelOnSignal, LeavesAnIgnoredSignalIgnored) {
  const auto original = std::signal(SIGINT, SIG_IGN);
  const auto look = []() -> Coro<decltype(SIG_DFL)> { co_return handler_of(SIGINT); };
  EXPECT_EQ(weft::run(look, {.cancel_on_signal = true}), SIG_IGN);
  static_cast<void>(std::signal(SIGINT, original));
}

TEST(CancelOnSignalDeathTest, KillsAtTheSecondSignal) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto stubborn = []() -> Coro<> {
    for (;;) {
      raise_here(SIGTERM);
      static_cast<void>(co_await settle(sleep(std::chrono::hours(1))));
      std::cerr << "survived\n";
    }
  };
  EXPECT_EXIT(weft::run(stubborn, {.cancel_on_signal = true}), testing::KilledBySignal(SIGTERM),
              "^survived\n$");
}

}  // namespace weft::test
