// The wide suite: how the cost per item of each public operation changes with its size.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <vector>

#include "harness/report.hpp"
#include "harness/selection.hpp"
#include "wide/operations.hpp"

namespace bench::wide {
namespace {

using Sizes = std::vector<long>;

// After a round this long the larger sizes are left out, so that a quadratic cost cannot stall the
// run.
constexpr double kLongRoundNanoseconds = 0.2e9;

void print_costs(Workload operation, const std::string& system, int workers, const Sizes& sizes,
                 Effort effort) {
  const std::string executor = system == "loop" ? system : absl::StrCat("pool of ", workers);
  std::cout << absl::StrFormat("%-24s %-10s", operation.name, executor);
  double previous = 0;
  double steepest = 0;
  double first_round = 0;
  for (const long size : sizes) {
    if (previous * static_cast<double>(operation.size) > kLongRoundNanoseconds) {
      std::cout << absl::StrFormat(" %8s", "-");
      continue;
    }
    operation.size = size;
    const std::vector<Row> rows = measure(operation, workers, {system}, effort);
    const double cost = rows.at(0).medians.at(system);
    first_round = rows.at(1).medians.at(system);
    if (previous > 0) steepest = std::max(steepest, cost / previous);
    previous = cost;
    std::cout << absl::StrFormat(" %8s", rounded(cost)) << std::flush;
  }
  std::cout << absl::StrFormat(" %8.1fx %8s\n", steepest, rounded(first_round));
}

void print_table(const Selection& selection, const Sizes& sizes) {
  std::cout << absl::StrFormat("%-24s %-10s", "ns per item, by size", "on");
  for (const long size : sizes) std::cout << absl::StrFormat(" %8d", size);
  std::cout << "  steepest    first\n";
  for (const Workload* operation : selection.workloads) {
    print_costs(*operation, "loop", 1, sizes, selection.effort);
    for (const int workers : selection.workers) {
      print_costs(*operation, "pool", workers, sizes, selection.effort);
    }
  }
}

}  // namespace
}  // namespace bench::wide

int main(int argc, char** argv) {
  CLI::App app(
      "Times each public operation at sizes from 1 to a million. `steepest` is the most that the "
      "cost per item grew from one size to the next. `first` is the cost at the largest size in "
      "the "
      "first round on a new executor, which the other columns leave out.",
      "weft_bench_wide");
  bench::Selection selection(app, bench::wide::operations());
  bench::wide::Sizes sizes{1, 10, 100, 1'000, 10'000, 100'000, 1'000'000};
  app.add_option("--sizes", sizes, "Numbers of items, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 100'000'000));
  return bench::parse_and_run(app, argc, argv, [&] { bench::wide::print_table(selection, sizes); });
}
