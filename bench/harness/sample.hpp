#pragma once

// What an implementation of a workload needs from the harness.

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>

namespace bench {

/// An implementation does its workload `rounds` times over, at the given size.
struct Request {
  int workers;
  long rounds;
  long size;
};

/// What one request cost. Making and destroying the scheduler is not counted.
struct Sample {
  double cost;             // nanoseconds, or the workload's own unit
  std::uint64_t checksum;  // the sum of the rounds' results, which the harness checks
  double tail = 0;         // the 99th percentile, where `cost` is a median
};

struct Implementation {
  std::string workload;
  std::function<Sample(Request)> run;
};

/// At namespace scope, adds a system's implementations to the program.
struct Registration {
  Registration(const std::string& system, std::initializer_list<Implementation> implementations);
};

class Stopwatch {
 public:
  double nanoseconds() const {
    return std::chrono::duration<double, std::nano>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Times the rounds of a request, each of which is one call of `round`.
template <class Round>
Sample time_rounds(Request request, Round round) {
  std::uint64_t checksum = 0;
  const Stopwatch watch;
  for (long i = 0; i < request.rounds; ++i) checksum += round();
  return {watch.nanoseconds(), checksum};
}

// The shapes of the workloads that every system shares; the peers in other languages repeat them.
inline constexpr int kSkynetWidth = 10;
inline constexpr int kProducers = 4;
inline constexpr int kQueueCapacity = 1024;
inline constexpr int kMessageBytes = 64;

}  // namespace bench
