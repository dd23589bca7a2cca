// A coordinator and a worker at the two ends of a socket, with no Slurm between them.

#include <gtest/gtest.h>

#include <weft/weft.hpp>

#include "batch/output_files.hpp"
#include "batch/slurm/remote_place.hpp"
#include "batch/slurm/worker.hpp"

namespace weft::batch::slurm {
namespace {

// Prints as many bytes as the command's first word says.
struct PrintingPlace final : Place {
  Coro<Fate> run(Attempt& attempt) override {
    const std::string bytes(std::stoul(attempt.command().arguments[0]), 'x');
    co_await attempt.write(Channel::kOut, bytes);
    ++finished;
    Fate fate;
    check_outputs(attempt.command(), fate.ending);
    co_return fate;
  }

  int finished = 0;
};

struct HeldAttempt final : Attempt {
  explicit HeldAttempt(std::size_t bytes) { what.arguments.push_back(std::to_string(bytes)); }

  [[nodiscard]] const Command& command() const override { return what; }
  [[nodiscard]] std::stop_token stop_token() const override { return {}; }
  Coro<> write(Channel /*channel*/, std::string_view bytes) override {
    writing.set();
    co_await room.wait();
    received += bytes.size();
  }

  Command what;
  Event writing;
  Event room;
  std::size_t received = 0;
};

class WorkerLink : public ::testing::Test, Roster {
 protected:
  Coro<std::string> serve() {
    return remote.serve(*this, [](const Offer&) { return Capacity(); });
  }

  Coro<> with_worker(Coro<> body) {
    const Offer offer;
    Task<> worker = create_task(work(ends.second, ends.second, printer, offer));
    Task<std::string> served = create_task(serve());
    co_await joined.wait();
    co_await std::move(body);
    ends.first.write_eof();
    co_await worker;
    ends.second.close();
    const std::string problem = co_await served;
    EXPECT_EQ(problem, "");
  }

  std::string problem_after(const std::string& bytes) {
    loop.run(ends.second.write(bytes));
    ends.second.write_eof();
    return loop.run(serve());
  }

  Loop loop;
  std::pair<Stream, Stream> ends = open_socket_pair();
  RemotePlace remote{ends.first};
  PrintingPlace printer;
  Event joined;

 private:
  void add(Place& /*place*/, Capacity /*capacity*/) override { joined.set(); }
  void remove(Place& /*place*/) override {}
  void close() override {}
  void drain() override {}
  void stop() override {}
  void warn(std::string /*message*/) override {}
  [[nodiscard]] int lease() const override { return -1; }
};

TEST_F(WorkerLink, OutputThatMustWaitHoldsUpItsOwnJobAndNoOther) {
  const auto body = [this]() -> Coro<> {
    HeldAttempt held(10 * kOutputWindow);
    HeldAttempt other(10 * kOutputWindow);
    Task<Fate> waiting = create_task(remote.run(held));
    co_await held.writing.wait();
    other.room.set();
    co_await remote.run(other);
    EXPECT_EQ(other.received, 10 * kOutputWindow);
    EXPECT_EQ(printer.finished, 1);
    held.room.set();
    co_await waiting;
    EXPECT_EQ(held.received, 10 * kOutputWindow);
  };
  loop.run(with_worker(body()));
}

TEST_F(WorkerLink, TheWorkerKnowsWhetherAJobHasItsOutputs) {
  const auto body = [this]() -> Coro<> {
    HeldAttempt attempt(0);
    attempt.what.outputs.emplace_back("/dev/null");
    const Fate present = co_await remote.run(attempt);
    attempt.what.outputs.emplace_back("/dev/null/absent");
    const Fate absent = co_await remote.run(attempt);
    EXPECT_EQ(present.ending.problem, "");
    EXPECT_EQ(absent.ending.problem, "it did not write /dev/null/absent");
  };
  loop.run(with_worker(body()));
}

TEST_F(WorkerLink, WhatAPrologPrintsFirstIsSkipped) {
  EXPECT_EQ(problem_after("welcome\nto n1" + std::string(kGreeting)), "");
}

TEST_F(WorkerLink, AWorkerOfAnotherVersionIsRefused) {
  EXPECT_EQ(problem_after("weft worker, protocol 0\n"), "it is another version of weft");
}

TEST_F(WorkerLink, StrayTextAfterTheGreetingEndsTheLink) {
  EXPECT_EQ(problem_after(std::string(kGreeting) + "goodbye\n"),
            "something else wrote into the link");
}

}  // namespace
}  // namespace weft::batch::slurm
