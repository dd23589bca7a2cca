#include <fcntl.h>
#include <pty.h>
#include <sys/file.h>
#include <sys/fsuid.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <csignal>
#include <cstring>
#include <random>
#include <string>

#include "io/io_support.hpp"

namespace weft::test {
namespace {

std::string random_bytes(std::size_t size) {
  std::mt19937 random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

Pipe open_either(bool socket) {
  if (!socket) return open_pipe();
  auto [near, far] = open_socket_pair();
  return {std::move(near), std::move(far)};
}

Coro<> write_and_close(Stream stream, std::string bytes, std::size_t piece = std::string::npos) {
  for (std::string_view rest = bytes; !rest.empty();) {
    co_await stream.write(rest.substr(0, piece));
    rest.remove_prefix(std::min(piece, rest.size()));
    co_await yield_now();
  }
}

TEST(ReadAsAWholeTask, LosesNoByteToACancelFromAnotherThread) {
  const Pool pool({.workers = 1});
  Pipe pipe = open_pipe();
  std::mt19937 random(1);
  constexpr std::size_t kRounds = 3000;
  std::size_t received = 0;
  for (std::size_t round = 0; round < kRounds; ++round) {
    ASSERT_EQ(::write(pipe.writer.descriptor(), "x", 1), 1);
    const Task<std::string> reader = pool.create_task(pipe.reader.read(1));
    const auto moment = TimePoint::clock::now() + std::chrono::nanoseconds(random() % 80'000);
    while (TimePoint::clock::now() < moment) {
    }
    reader.cancel();
    try {
      received += reader.get().size();
    } catch (const CancelledError&) {
    }
  }
  pipe.writer.close();
  for (std::size_t more = 1; more != 0; received += more) {
    more = pool.run(pipe.reader.read(kRounds)).size();
  }
  EXPECT_EQ(received, kRounds);
}

Coro<> echo_lines(Stream stream) {
  for (;;) {
    const std::string line = co_await stream.readline();
    if (line.empty()) co_return;
    co_await stream.write(line);
  }
}

}  // namespace

WEFT_SUITE(Streams);

TEST_P(Streams, GiveEachKindOfReadItsShare) {
  run([]() -> Coro<> {
    for (const bool socket : {false, true}) {
      auto [reader, writer] = open_either(socket);
      co_await write_and_close(std::move(writer), "one\n\ntwo three\nlast");
      EXPECT_EQ(co_await reader.read(0), "");
      EXPECT_EQ(co_await reader.readline(), "one\n");
      EXPECT_EQ(co_await reader.readline(), "\n");
      EXPECT_EQ(co_await reader.readexactly(3), "two");
      EXPECT_EQ(co_await reader.read(2), " t");
      std::string space(5, '-');
      EXPECT_EQ(co_await reader.readinto(space), 5);
      EXPECT_EQ(space, "hree\n");
      EXPECT_EQ(co_await reader.readline(), "last");
      EXPECT_EQ(co_await reader.readline(), "");
      EXPECT_EQ(co_await reader.readinto(space), 0);
    }
  });
}

TEST_P(Streams, KeepTheBytesOfARefusedRead) {
  run([]() -> Coro<> {
    auto [reader, writer] = open_pipe();
    co_await writer.write("1234\n12345");
    EXPECT_EQ(co_await reader.readline(4), "1234\n");
    EXPECT_THROW(co_await reader.readline(4), LimitOverrunError);  // Without waiting for the rest.
    writer.write_eof();
    EXPECT_THROW(co_await reader.readexactly(std::size_t{1} << 60), IncompleteReadError);
    EXPECT_EQ(co_await reader.read(), "12345");
  });
}

TEST_P(Streams, HoldAWriterBackUntilThePeerReads) {
  run([]() -> Coro<> {
    const std::string bytes = random_bytes(2 << 20);
    for (const bool socket : {false, true}) {
      auto [reader, writer] = open_either(socket);
      const Task<> writing = started(write_and_close(std::move(writer), bytes));
      std::string received = co_await reader.readexactly(1000);
      EXPECT_FALSE(writing.done());
      received += co_await reader.read();
      EXPECT_TRUE(received == bytes);
      co_await writing;
    }
  });
}

TEST_P(Streams, LoseNoByteToCancels) {
  run([]() -> Coro<> {
    const std::string bytes = random_bytes(50'000);
    for (const bool socket : {false, true}) {
      auto [reader, writer] = open_either(socket);
      const Task<> writing = create_task(write_and_close(std::move(writer), bytes, 97));
      std::mt19937 random(1);
      std::string received;
      const Stream& stream = reader;
      const auto read_some = [&](unsigned kind) -> Coro<> {
        if (kind == 0) received += co_await stream.readline();
        if (kind == 1) received += co_await stream.read(150);
        if (kind == 2) received += co_await stream.readexactly(200);
      };
      while (!writing.done()) {
        const Task<> reading = create_task(read_some(random() % 3));
        for (unsigned turns = random() % 5; turns > 0; --turns) co_await yield_now();
        reading.cancel();
        static_cast<void>(co_await settle(reading));
      }
      received += co_await reader.read();
      EXPECT_TRUE(received == bytes);
    }
  });
}

TEST_P(Streams, SeeAnEndThatComesWithTheLastBytes) {
  run([]() -> Coro<> {
    for (int round = 0; round < 200; ++round) {
      auto [near, far] = open_socket_pair();
      const auto reading = started(near.read());
      co_await far.write("bye");
      far.write_eof();
      EXPECT_EQ(co_await reading, "bye");
      co_await near.write("still open");
      EXPECT_EQ(co_await far.read(99), "still open");
    }
  });
}

TEST_P(Streams, ReadOnPastAncillaryData) {
  run([]() -> Coro<> {
    auto [near, far] = raw_sockets();
    const Stream stream(std::move(near));
    const auto reading = started(stream.readexactly(2));

    char byte = 'a';
    iovec piece{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    const msghdr message{nullptr, 0, &piece, 1, control.data(), control.size(), 0};
    cmsghdr* const header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof(int));
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    const int passed = STDERR_FILENO;
    std::memcpy(CMSG_DATA(header), &passed, sizeof passed);
    EXPECT_EQ(sendmsg(far.get(), &message, 0), 1);
    put_byte(far);

    EXPECT_EQ(co_await reading, "ax");
  });
}

TEST_P(Streams, ReportAClosedPeerWithoutASignal) {
  run([]() -> Coro<> {
    for (const bool socket : {false, true}) {
      auto [reader, writer] = open_either(socket);
      const std::string bytes(4 << 20, 'x');
      const Task<> blocked = started(writer.write(bytes));
      reader.close();
      EXPECT_TRUE(error_of(co_await settle(blocked)));
      EXPECT_EQ(error_of(co_await settle(writer.write("x"))), std::errc::broken_pipe);
    }
    struct sigaction action{};
    sigaction(SIGPIPE, nullptr, &action);
    EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
  });
}

TEST_P(Streams, NeverMixConcurrentWrites) {
  run([]() -> Coro<> {
    auto [reader, writer] = open_pipe();
    const std::string a(300'000, 'a');
    const std::string b(300'000, 'b');
    const auto results =
        co_await gather(writer.write(a), writer.write(b), reader.readexactly(600'000));
    EXPECT_TRUE(std::get<2>(results) == a + b || std::get<2>(results) == b + a);
  });
}

TEST_P(Streams, RefuseASecondReader) {
  run([]() -> Coro<> {
    auto [reader, writer] = open_pipe();
    const auto first = started(reader.readline());
    EXPECT_THROW(co_await reader.read(1), std::logic_error);
    co_await writer.write("mine\n");
    EXPECT_EQ(co_await first, "mine\n");
  });
}

TEST_P(Streams, FailTheirOperationsAndLeakNothingWhenDropped) {
  run([]() -> Coro<> {
    const auto before = open_descriptors();
    const std::string bytes(1 << 20, 'x');
    for (int round = 0; round < 100; ++round) {
      auto [near, far] = open_socket_pair();
      const auto reading = create_task(near.read(1), {.eager_start = round % 2 == 0});
      const auto writing = create_task(near.write(bytes), {.eager_start = round % 3 == 0});
      near = Stream();
      EXPECT_EQ(error_of(co_await settle(reading)), std::errc::bad_file_descriptor);
      EXPECT_EQ(error_of(co_await settle(writing)), std::errc::bad_file_descriptor);
      EXPECT_EQ(error_of(co_await settle(near.read())), std::errc::bad_file_descriptor);
    }
    EXPECT_EQ(open_descriptors(), before);
  });
}

TEST_P(Streams, CanBeCancelledOnAnInputThatNeverWaits) {
  run([]() -> Coro<> {
    const Stream zeros{Descriptor(open("/dev/zero", O_RDONLY | O_CLOEXEC))};
    const auto read_for_ever = [&]() -> Coro<> {
      for (;;) co_await zeros.read(1024);
    };
    EXPECT_THROW(co_await wait_for(read_for_ever(), std::chrono::milliseconds(1)), TimeoutError);
  });
}

TEST_P(Streams, ShareTheirDescriptorWithABareWait) {
  run([]() -> Coro<> {
    auto [near, far] = open_socket_pair();
    for (int round = 0; round < 50; ++round) {
      const auto line = started(near.readline());
      co_await writable(near.descriptor());
      co_await far.write("x\n");
      EXPECT_EQ(co_await line, "x\n");
      const Task<> bare = started(readable(near.descriptor()));
      co_await far.write("y");
      co_await bare;
      EXPECT_EQ(co_await near.read(9), "y");
    }
  });
}

TEST_P(Streams, MoveBetweenExecutorsAndOutliveThem) {
  auto [near, far] = open_socket_pair();
  const Task<> echoing = executor().create_task(echo_lines(std::move(far)));
  const Stream& stream = near;
  const auto ask = [&]() -> Coro<std::string> {
    const auto answer = started(stream.readline());
    co_await stream.write("ping\n");
    co_return co_await answer;
  };
  for (int round = 0; round < 5; ++round) {
    const Pool other({.workers = 2});
    const auto elsewhere = other.create_task(ask);
    EXPECT_EQ(run([&]() -> Coro<std::string> { co_return co_await elsewhere; }), "ping\n");
    EXPECT_EQ(run(ask), "ping\n");
  }
}

TEST(Stream, LosesNoWakeUpAmongManyWorkers) {
  const auto converse = []() -> Coro<int> {
    auto [near, far] = open_socket_pair();
    const Task<> echoing = create_task(echo_lines(std::move(far)));
    int answers = 0;
    for (int i = 0; i < 200; ++i) {
      const std::string line = std::to_string(i) + '\n';
      co_await near.write(line);
      const std::string answer = co_await near.readline();
      answers += answer == line ? 1 : 0;
    }
    near.write_eof();
    co_await echoing;
    co_return answers;
  };
  const Pool pool({.workers = 32});
  std::vector<Task<int>> conversations(50);
  for (auto& conversation : conversations) conversation = pool.create_task(converse);
  for (const auto& conversation : conversations) EXPECT_EQ(conversation.get(), 200);
}

void expect_duplicate_to_stay_blocking(const Descriptor& reading, const Descriptor& writing) {
  const Stream stream(Descriptor(dup(reading.get())));
  EXPECT_EQ(fcntl(reading.get(), F_GETFL) & O_NONBLOCK, 0);
  EXPECT_THROW(Loop().run(wait_for(stream.readline(), std::chrono::milliseconds(1))), TimeoutError);
  ASSERT_EQ(::write(writing.get(), "hi\n", 3), 3);
  EXPECT_EQ(Loop().run(stream.readline()), "hi\n");
}

TEST(Stream, LeavesTheDuplicatesOfAPipeOrATerminalBlocking) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  expect_duplicate_to_stay_blocking(Descriptor(ends[0]), Descriptor(ends[1]));
  int master = -1;
  int terminal = -1;
  ASSERT_EQ(openpty(&master, &terminal, nullptr, nullptr, nullptr), 0);
  expect_duplicate_to_stay_blocking(Descriptor(terminal), Descriptor(master));
}

/// A stream on a duplicate of `file`, which it may not open again.
Stream stream_as_a_stranger(const Descriptor& file) {
  constexpr uid_t kNobodysId = 65534;  // For root, which may open anything.
  EXPECT_EQ(fchmod(file.get(), 0), 0);
  const auto own_id = static_cast<uid_t>(setfsuid(kNobodysId));
  Stream stream(Descriptor(dup(file.get())));
  setfsuid(own_id);
  return stream;
}

TEST_P(Streams, LeaveAPipeThatTheyMayNotReopenBlockingAndDoNotBlockOnIt) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor reading(ends[0]);
  const Descriptor writing(ends[1]);
  const Stream reader = stream_as_a_stranger(reading);
  const Stream writer = stream_as_a_stranger(writing);
  for (const int end : {ends[0], ends[1], reader.descriptor(), writer.descriptor()}) {
    EXPECT_EQ(fcntl(end, F_GETFL) & O_NONBLOCK, 0);
  }
  EXPECT_THROW(run(wait_for(reader.read(1), std::chrono::milliseconds(1))), TimeoutError);
  const std::string bytes = random_bytes(300'000);
  const auto results = run(gather(writer.write(bytes), reader.readexactly(bytes.size())));
  EXPECT_TRUE(std::get<1>(results) == bytes);
}

TEST_P(Streams, DoNotBlockOnAFullTerminalThatTheyMayNotReopen) {
  const Descriptor master(posix_openpt(O_RDWR | O_NOCTTY));
  ASSERT_EQ(unlockpt(master.get()), 0);
  const Descriptor terminal(ioctl(master.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY));
  const Stream writer = stream_as_a_stranger(terminal);
  std::string lines;
  while (lines.size() < 1'000'000) lines += "a line that nobody reads\n";
  EXPECT_THROW(run(wait_for(writer.write(lines), std::chrono::milliseconds(20))), TimeoutError);
  EXPECT_EQ(fcntl(terminal.get(), F_GETFL) & O_NONBLOCK, 0);
}

TEST(Stream, KeepsTheLockOnItsFile) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor other(ends[1]);
  ASSERT_EQ(flock(ends[0], LOCK_EX), 0);
  const Stream stream{Descriptor(ends[0])};
  EXPECT_EQ(flock(other.get(), LOCK_EX | LOCK_NB), -1);
  stream.close();
  EXPECT_EQ(flock(other.get(), LOCK_EX | LOCK_NB), 0);
}

TEST(Stream, RefusesWhatIsNotAnOpenByteStream) {
  EXPECT_EQ(error_from([] { Stream{Descriptor()}; }), std::errc::bad_file_descriptor);
  EXPECT_EQ(error_from([] { Stream{raw_sockets(SOCK_DGRAM).first}; }),
            std::errc::wrong_protocol_type);
}

}  // namespace weft::test
