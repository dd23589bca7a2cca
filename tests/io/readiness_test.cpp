#include <fcntl.h>
#include <poll.h>

#include <vector>

#include "io/io_support.hpp"

namespace weft::test {

WEFT_SUITE(Readiness);

TEST_P(Readiness, WakesEveryWaiterThatWasNotCancelled) {
  run([]() -> Coro<> {
    const auto [near, far] = raw_sockets();
    std::vector<Task<>> waiters;
    for (int i = 0; i < 9; ++i) waiters.push_back(started(readable(near.get())));
    for (int i = 0; i < 9; i += 2) waiters[i].cancel();
    for (int i = 0; i < 9; i += 2) EXPECT_TRUE((co_await settle(waiters[i])).cancelled());
    for (int i = 1; i < 9; i += 2) EXPECT_FALSE(waiters[i].done());
    put_byte(far);
    for (int i = 1; i < 9; i += 2) co_await waiters[i];
  });
}

TEST_P(Readiness, KeepsTheTwoDirectionsApart) {
  run([]() -> Coro<> {
    const auto [near, far] = raw_sockets();
    const Task<> reader = started(readable(near.get()));
    co_await writable(near.get());
    co_await writable(near.get());
    EXPECT_FALSE(reader.done());
    put_byte(far);
    co_await reader;
    co_await readable(near.get());  // The byte is still there.
  });
}

TEST_P(Readiness, CountsAnEndAndARegularFileAsReady) {
  run([]() -> Coro<> {
    auto [near, far] = raw_sockets();
    const Task<> reader = started(readable(near.get()));
    far.close();
    EXPECT_TRUE((co_await settle(reader)).ok());
    const Descriptor file(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
    EXPECT_TRUE((co_await settle(readable(file.get()))).ok());
  });
}

TEST_P(Readiness, RefusesADescriptorThatIsNotOpen) {
  run([]() -> Coro<> {
    for (const int number : {-1, 1 << 30}) {
      const Outcome<> outcome = co_await settle(readable(number));
      EXPECT_EQ(error_of(outcome), std::errc::bad_file_descriptor);
    }
  });
}

TEST_P(Readiness, IgnoresTheEarlierFileOfAReusedNumber) {
  run([]() -> Coro<> {
    for (int round = 0; round < 100; ++round) {
      const auto [near, old_far] = raw_sockets();
      const Descriptor keeps_old_file_open(dup(near.get()));
      const Task<> abandoned = started(readable(near.get()));
      abandoned.cancel();
      static_cast<void>(co_await settle(abandoned));

      const auto [replacement, far] = raw_sockets();
      dup2(replacement.get(), near.get());
      const Task<> waiter = started(readable(near.get()));
      put_byte(old_far);
      co_await writable(far.get());  // A trip through the reactor, behind the old file's event.
      co_await yield_now();
      EXPECT_FALSE(waiter.done());
      put_byte(far);
      co_await waiter;
    }
  });
}

TEST_P(Readiness, EndsOnceWhenAnEventRacesACancel) {
  run([]() -> Coro<> {
    const auto [near, far] = raw_sockets();
    for (int round = 0; round < 1000; ++round) {
      const Task<> waiter = started(readable(near.get()));
      put_byte(far);
      for (int i = 0; i < round % 4; ++i) co_await yield_now();
      const bool accepted = waiter.cancel();
      EXPECT_EQ((co_await settle(waiter)).cancelled(), accepted);
      char byte = 0;
      EXPECT_EQ(read(near.get(), &byte, 1), 1);
    }
  });
}

TEST_P(Readiness, IsNoticedByAnExecutorThatIsNeverIdle) {
  run([]() -> Coro<> {
    const auto [near, far] = raw_sockets();
    const Task<> waiter = started(readable(near.get()));
    put_byte(far);
    while (!waiter.done()) co_await yield_now();
    EXPECT_FALSE(waiter.cancelled());
  });
}

namespace {

/// Another event loop, which knows only poll(). It stops when `task` is done.
void drive_by_poll(const Loop& loop, int descriptor, const AnyFuture& task) {
  for (auto next = loop.run_once(); !task.done(); next = loop.run_once()) {
    using std::chrono::milliseconds;
    const auto left = next ? std::chrono::ceil<milliseconds>(*next - loop.now()).count() : -1;
    pollfd event{.fd = descriptor, .events = POLLIN, .revents = 0};
    poll(&event, 1, next ? static_cast<int>(std::max<long>(left, 0)) : -1);
    char byte = 0;
    if (descriptor != loop.descriptor()) static_cast<void>(read(descriptor, &byte, 1) == 1);
  }
}

}  // namespace

TEST(GuestLoop, HasInputTimersAndThreadsThroughItsDescriptor) {
  const Loop loop;
  const auto task = loop.create_task([]() -> Coro<std::string> {
    const Subprocess cat(std::vector<std::string>(1, "cat"), {.in = kPipe, .out = kPipe});
    std::string heard;
    for (int round = 0; round < 20; ++round) {
      co_await sleep(std::chrono::microseconds(100));
      const std::string text = co_await to_thread([] { return std::string("ab"); });
      co_await cat.in().write(text);
      heard += co_await cat.out().readexactly(2);
    }
    co_return heard;
  });
  drive_by_poll(loop, loop.descriptor(), task);
  EXPECT_EQ(task.result().size(), 40);
}

TEST(GuestLoop, CallsItsWakeHookWhenAThreadEnds) {
  const auto bell = raw_sockets();
  const Loop loop({.wake = [&] { put_byte(bell.first); }});
  const auto task = loop.create_task([]() -> Coro<int> {
    int sum = 0;
    for (int i = 1; i <= 100; ++i) sum += co_await to_thread([i] { return i; });
    co_return sum;
  });
  drive_by_poll(loop, bell.second.get(), task);
  EXPECT_EQ(task.result(), 5050);
}

}  // namespace weft::test
