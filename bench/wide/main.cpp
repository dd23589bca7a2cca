// The wide suite: how the cost per item of each public operation changes with its size.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <iostream>

#include "harness/report.hpp"
#include "harness/selection.hpp"
#include "wide/operations.hpp"

namespace bench::wide {
namespace {

constexpr std::array kSizes{1L, 10L, 100L, 1'000L, 10'000L, 100'000L, 1'000'000L};

// After a round this long the larger sizes are left out, so that a quadratic cost cannot stall the
// run.
constexpr double kLongRoundNanoseconds = 0.2e9;

void print_costs(Workload operation, const std::string& system, int workers, Effort effort) {
  const std::string executor = system == "loop" ? system : absl::StrCat("pool of ", workers);
  std::cout << absl::StrFormat("%-24s %-10s", operation.name, executor);
  double previous = 0;
  double steepest = 0;
  for (const long size : kSizes) {
    if (previous * static_cast<double>(operation.size) > kLongRoundNanoseconds) {
      std::cout << absl::StrFormat(" %8s", "-");
      continue;
    }
    operation.size = size;
    const double cost = measure(operation, workers, {system}, effort).at(0).medians.at(system);
    if (previous > 0) steepest = std::max(steepest, cost / previous);
    previous = cost;
    std::cout << absl::StrFormat(" %8s", rounded(cost)) << std::flush;
  }
  std::cout << absl::StrFormat(" %8.1fx\n", steepest);
}

void print_table(const Selection& selection) {
  std::cout << absl::StrFormat("%-24s %-10s", "ns per item, by size", "on");
  for (const long size : kSizes) std::cout << absl::StrFormat(" %8d", size);
  std::cout << "  steepest\n";
  for (const Workload* operation : selection.workloads) {
    print_costs(*operation, "loop", 1, selection.effort);
    for (const int workers : selection.workers) {
      print_costs(*operation, "pool", workers, selection.effort);
    }
  }
}

}  // namespace
}  // namespace bench::wide

int main(int argc, char** argv) {
  CLI::App app(
      "Times each public operation at sizes from 1 to a million. The last column is the "
      "most that the cost per item grew from one size to the next.",
      "weft_bench_wide");
  bench::Selection selection(app, bench::wide::operations());
  return bench::parse_and_run(app, argc, argv, [&] { bench::wide::print_table(selection); });
}
