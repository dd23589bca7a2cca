// Runs seeded mixes of every public operation, and ends at the first wrong result, leak or hang.
// The seed fixes what each actor draws; the threads' timing still differs from run to run.

#include <absl/flags/flag.h>
#include <absl/flags/parse.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <iostream>
#include <thread>

#include "stress/round.hpp"
#include "task/scarcity.hpp"

// NOLINTBEGIN(readability-identifier-naming)
ABSL_FLAG(std::uint64_t, seed, 1, "What the run draws its choices from");
ABSL_FLAG(unsigned, workers, 64, "The most workers that a round's pool has");
ABSL_FLAG(std::uint64_t, operations, 0, "Stop after this many operations");
ABSL_FLAG(unsigned, seconds, 0, "Stop after this long");
ABSL_FLAG(bool, faults, false, "Make allocations and the creation of threads fail");
// NOLINTEND(readability-identifier-naming)

namespace weft::stress {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::seconds kPatience{60};
constexpr int kLongestRound = 200'000;

/// Threads of `to_thread` outlive a round, and may still be letting go of its last call.
void require_no_leak(std::int64_t blocks_before) {
  const auto clean = [=] { return Token::alive == 0 && test::blocks_in_use() == blocks_before; };
  const auto limit = Clock::now() + kPatience / 4;
  while (!clean() && Clock::now() < limit) std::this_thread::yield();
  require(Token::alive == 0, "every value is destroyed once");
  require(test::blocks_in_use() == blocks_before, "every block is freed");
}

void run_rounds(std::uint64_t operations, Progress& progress) {
  Dice dice(absl::GetFlag(FLAGS_seed));
  const unsigned most = absl::GetFlag(FLAGS_workers);
  const std::int64_t blocks = test::blocks_in_use();
  for (unsigned round = 0; !progress.stop && progress.operations < operations; ++round) {
    const std::uint64_t length = 1 + dice.below(kLongestRound >> dice.below(8));
    const RoundPlan plan{.workers = std::max(1U, most >> round % std::bit_width(most)),
                         .operations = std::min(length, operations - progress.operations),
                         .faults = absl::GetFlag(FLAGS_faults)};
    // A thread gives its cached blocks back when it ends.
    std::thread(run_round, plan, dice.split(), std::ref(progress)).join();
    require_no_leak(blocks);
  }
}

void supervise(const std::future<void>& run, Clock::time_point end, Progress& progress) {
  std::uint64_t seen = 0;
  auto last_change = Clock::now();
  while (run.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    if (Clock::now() >= end) progress.stop = true;
    if (const std::uint64_t count = progress.operations; count != seen) {
      seen = count;
      last_change = Clock::now();
    } else if (Clock::now() - last_change > kPatience) {
      std::cerr << "no progress after " << seen << " operations\n" << progress.dump();
      require(false, "the run makes progress");
    }
  }
}

}  // namespace

void require(bool holds, const char* rule, std::source_location where) {
  if (holds) return;
  std::cerr << where.file_name() << ':' << where.line() << ": broken with seed "
            << absl::GetFlag(FLAGS_seed) << ": " << rule << '\n';
  std::abort();
}

}  // namespace weft::stress

int main(int argc, char** argv) {
  namespace stress = weft::stress;
  const bool only_flags = absl::ParseCommandLine(argc, argv).size() == 1;
  const std::uint64_t operations = absl::GetFlag(FLAGS_operations);
  const std::chrono::seconds seconds(absl::GetFlag(FLAGS_seconds));
  const unsigned workers = absl::GetFlag(FLAGS_workers);
  if (!only_flags || (operations == 0 && seconds.count() == 0) || workers == 0 ||
      workers > weft::Pool::kMaxWorkers) {
    std::cerr << "usage: weft_stress [--seed N] [--workers 1.." << weft::Pool::kMaxWorkers
              << "] [--faults] (--operations N | --seconds N)...\n";
    return 2;
  }

  stress::Progress progress;
  const auto start = stress::Clock::now();
  auto run = std::async(std::launch::async, stress::run_rounds,
                        operations != 0 ? operations : UINT64_MAX, std::ref(progress));
  stress::supervise(run, seconds.count() != 0 ? start + seconds : weft::TimePoint::max(), progress);
  run.get();
  std::cout << progress.operations << " operations in "
            << std::chrono::duration<double>(stress::Clock::now() - start).count() << " s; "
            << progress.cancelled << " cancelled, " << progress.refused
            << " refused in a shortage\n";
}
