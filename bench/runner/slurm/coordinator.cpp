// `weft_bench_coordinator [JOBS [WORKERS]]` measures how fast one coordinator feeds its workers,
// with the journal on. The workers share a second process. Each has its own socket and speaks the
// real protocol, but ends every command at once instead of running it.

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <list>
#include <weft/batch/run.hpp>
#include <weft/weft.hpp>

#include "batch/files.hpp"
#include "batch/local_place.hpp"
#include "batch/slurm/remote_place.hpp"
#include "batch/slurm/worker.hpp"

namespace weft::batch::slurm {
namespace {

constexpr std::uint32_t kSlotsEach = 4;

struct InstantPlace final : Place {
  Coro<Fate> run(Attempt& /*attempt*/) override { co_return Fate(); }
};

Coro<> simulate_worker(Descriptor socket) {
  const Stream link(std::move(socket));
  InstantPlace place;
  const Offer offer{.most_slots = kSlotsEach};
  co_await work(link, link, place, offer);
}

Coro<> simulate_workers(std::vector<Descriptor> sockets) {
  std::vector<Task<>> workers;
  for (Descriptor& socket : sockets)
    workers.push_back(create_task(simulate_worker(std::move(socket))));
  for (Task<>& worker : workers) co_await worker;
}

class SimulatedCluster final : public Cluster {
 public:
  explicit SimulatedCluster(std::vector<Descriptor> sockets) {
    for (Descriptor& socket : sockets) places_.emplace_back(links_.emplace_back(std::move(socket)));
  }

  Coro<> serve(Roster& roster) override {
    const RemotePlace::Sizer sizer = [this](const Offer& offer) {
      return Capacity{.host = "node" + std::to_string(++joined), .slots = offer.most_slots};
    };
    std::vector<Task<std::string>> served;
    for (RemotePlace& place : places_) served.push_back(create_task(place.serve(roster, sizer)));
    [[maybe_unused]] const Outcome<> cancelled = co_await settle(sleep(std::nullopt));
    for (const Stream& link : links_) link.write_eof();
    for (Task<std::string>& task : served) co_await task;
  }

  std::size_t joined = 0;

 private:
  std::list<Stream> links_;
  std::list<RemotePlace> places_;
};

class NumberedJobs final : public JobSource {
 public:
  explicit NumberedJobs(std::uint64_t count) : left_(count) {}

  std::optional<Job> next(const std::stop_token& /*stop*/) override {
    if (left_ == 0) return std::nullopt;
    return Job{.arguments = {"/usr/bin/true", std::to_string(left_--)}};
  }

 private:
  std::uint64_t left_;
};

int measure(std::uint64_t jobs, std::size_t workers) {
  static_cast<void>(LocalPlace::most_slots());  // Raises the limit on open files.
  std::array<std::vector<Descriptor>, 2> sockets;
  for (std::size_t i = 0; i < workers; ++i) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) throw_cannot("open", "a socket");
    sockets[0].emplace_back(ends[0]);
    sockets[1].emplace_back(ends[1]);
  }
  const pid_t child = ::fork();
  if (child < 0) throw_cannot("start", "the workers");
  sockets[child == 0 ? 0 : 1].clear();
  if (child == 0) {
    Loop().run(simulate_workers(std::move(sockets[1])));
    return 0;
  }

  SimulatedCluster cluster(std::move(sockets[0]));
  NumberedJobs source(jobs);
  Options options;
  options.cluster = &cluster;
  options.journal =
      std::filesystem::temp_directory_path() / ("weft-bench-" + std::to_string(child));
  const Summary summary = run(source, options);
  std::filesystem::remove(options.journal);
  ::waitpid(child, nullptr, 0);
  if (summary.progress.succeeded != jobs) throw Error("not every job succeeded: " + summary.error);

  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  const std::chrono::duration<double> elapsed = summary.progress.elapsed;
  std::printf("%zu workers: %.0f jobs/s, coordinator's peak memory %.1f MB\n", cluster.joined,
              static_cast<double>(jobs) / elapsed.count(),
              static_cast<double>(usage.ru_maxrss) / 1024);
  return 0;
}

}  // namespace
}  // namespace weft::batch::slurm

int main(int argc, char** argv) try {
  return weft::batch::slurm::measure(argc > 1 ? std::stoull(argv[1]) : 200'000,
                                     argc > 2 ? std::stoul(argv[2]) : 1000);
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
