#include "harness/measure.hpp"

#include <absl/strings/str_format.h>
#include <benchmark/benchmark.h>

#include <array>
#include <stdexcept>

#include "harness/probes.hpp"
#include "harness/programs.hpp"
#include "harness/registry.hpp"

namespace bench {
namespace {

// Keeps each repetition's counters, and prints nothing.
class Collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context&) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Aggregate) continue;
      for (const auto& [name, counter] : run.counters) {
        figures_[name][run.run_name.function_name].push_back(counter.value);
      }
    }
  }

  std::map<std::string, double> medians(const std::string& counter) {
    std::map<std::string, double> by_system;
    for (const auto& [system, values] : figures_[counter]) {
      by_system[system] = quantile(values, 0.5);
    }
    return by_system;
  }

 private:
  std::map<std::string, std::map<std::string, std::vector<double>>> figures_;
};

// Google Benchmark takes this setting only as a command-line flag.
void interleave_repetitions() {
  static std::string program = "weft_bench";
  static std::string flag = "--benchmark_enable_random_interleaving=true";
  std::array arguments{program.data(), flag.data()};
  int count = arguments.size();
  benchmark::Initialize(&count, arguments.data());
}

Sample checked_sample(const Workload& workload, const std::string& system, Request request,
                      Round round) {
  const Sample sample = workload.own_process
                            ? sample_in_own_process(system, workload.implementation, request)
                            : find_implementation(system, workload.implementation)->run(request);
  const std::uint64_t expected = round.checksum * request.rounds;
  if (sample.checksum != expected) {
    throw std::runtime_error(absl::StrFormat("%s on %s with %d workers gave %d, not %d",
                                             workload.name, system, request.workers,
                                             sample.checksum, expected));
  }
  return sample;
}

}  // namespace

std::vector<Row> measure(const Workload& workload, int workers,
                         const std::vector<std::string>& systems, Effort effort) {
  interleave_repetitions();
  benchmark::ClearRegisteredBenchmarks();
  std::optional<Round> round;
  for (const std::string& system : systems) {
    if (find_implementation(system, workload.implementation) == nullptr) continue;
    if (!round) round = workload.round(workload.size);
    auto* entry = benchmark::RegisterBenchmark(system.c_str(), [&](benchmark::State& state) {
      const Request request{workers, state.max_iterations, workload.size};
      while (state.KeepRunningBatch(request.rounds)) {
        const Sample sample = checked_sample(workload, system, request, *round);
        state.SetIterationTime(sample.cost / 1e9);
        state.counters["cost"] =
            sample.cost / static_cast<double>(request.rounds * round->operations);
        state.counters["tail"] = sample.tail;
      }
    });
    entry->UseManualTime()->Repetitions(effort.repetitions.value_or(workload.repetitions));
    workload.one_round ? entry->Iterations(1)
                       : entry->MinTime(effort.seconds.value_or(workload.seconds));
  }
  if (!round) return {};

  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  std::vector<Row> rows{{workload.name, &workload, workers, collector.medians("cost")}};
  if (!workload.tail_name.empty()) {
    rows.push_back({workload.tail_name, &workload, workers, collector.medians("tail")});
  }
  return rows;
}

}  // namespace bench
