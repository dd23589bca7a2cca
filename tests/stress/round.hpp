#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "stress/stress.hpp"

namespace weft::stress {

/// What a watcher on another thread may know of the run.
struct Progress {
  [[nodiscard]] std::string dump();
  void watch(std::vector<Executor> current);

  std::atomic<std::uint64_t> operations{0};
  std::atomic<std::uint64_t> cancelled{0};
  std::atomic<std::uint64_t> shortages{0};
  std::atomic<std::uint64_t> refused{0};  // Operations and pools that a shortage made fail.
  std::atomic<bool> stop{false};

 private:
  std::mutex mutex_;
  std::vector<Executor> executors_;
};

struct RoundPlan {
  unsigned workers;
  std::uint64_t operations;
  bool faults;
};

/// Makes a pool with its loops and some plain threads, runs operations on all of them, destroys
/// them, and checks what is left.
void run_round(const RoundPlan& plan, Dice dice, Progress& progress);

}  // namespace weft::stress
