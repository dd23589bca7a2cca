#include <deque>
#include <weft/batch/place.hpp>
#include <weft/weft.hpp>

#include "batch/sandbox.hpp"

namespace weft::batch::test {
namespace {

// Prints each command's last word and its own name. One that is doomed dies in its first attempt.
struct PretendPlace final : Place {
  Coro<Fate> run(Attempt& attempt) override {
    const std::string line = attempt.command().arguments.back() + " on " + capacity.host + "\n";
    co_await attempt.write(Channel::kOut, line);
    co_await yield_now();
    Fate fate;
    if (doomed) {
      roster->remove(*this);
      fate.kind = Fate::Kind::kLost;
    }
    if (drains) roster->drain();
    co_return fate;
  }

  Capacity capacity;
  bool doomed = false;
  bool drains = false;
  Roster* roster = nullptr;
};

class Places : public Sandbox, Cluster {
 protected:
  PretendPlace& add_place(const std::string& host) {
    options.cluster = this;
    places_.emplace_back().capacity.host = host;
    return places_.back();
  }

 private:
  Coro<> serve(Roster& roster) override {
    for (PretendPlace& place : places_) {
      place.roster = &roster;
      roster.add(place, place.capacity);
    }
    roster.close();
    co_await sleep(std::chrono::hours(24));
  }

  std::deque<PretendPlace> places_;
};

TEST_F(Places, ALostAttemptIsNotSpentAndItsOutputIsDropped) {
  add_place("good");
  add_place("bad").doomed = true;
  options.journal = "journal";
  options.keep_order = true;
  EXPECT_EQ(run_jobs({{.arguments = {"a"}}, {.arguments = {"b"}}}).exit_status(), 0);
  EXPECT_EQ(take_out(), "a on good\nb on good\n");
  for (const Record& record : read_journal("journal").jobs) {
    EXPECT_EQ(record.host, "good");
    EXPECT_EQ(record.attempts, 1U);
  }
}

TEST_F(Places, LosingTheLastPlaceIsAnError) {
  add_place("bad").doomed = true;
  EXPECT_EQ(run_jobs({{.arguments = {"a"}}}).error, "no machine is left to run jobs on");
}

TEST_F(Places, AJobGoesWhereItsTokensAre) {
  add_place("gpus").capacity.resources["gpu"].tokens = {"7"};
  add_place("plain").capacity.slots = 4;
  run_jobs({{.arguments = {granted("gpu")}, .uses = {.named = {{"gpu", 1}}}}});
  EXPECT_EQ(take_out(), "7 on gpus\n");
  EXPECT_EQ(run_jobs({{.arguments = {"big"}, .uses = {.slots = 5}}}).error,
            "1 job(s) ask for more than any machine has");
}

TEST_F(Places, ADrainedRunKeepsItsResultsAndIsNoSuccess) {
  add_place("short").drains = true;
  const Summary summary = run_jobs({{.arguments = {"a"}}, {.arguments = {"b"}}});
  EXPECT_EQ(summary.progress.succeeded, 1U);
  EXPECT_FALSE(summary.complete);
  EXPECT_EQ(summary.exit_status(), 255);
}

}  // namespace
}  // namespace weft::batch::test
