// Times the weft command beside other job runners.
//
// usage: weft_bench_runner [rate] [startup] [memory] [graph] [output]   (by default, all)

#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int kRateJobs = 5000;

// A contender this slow is far behind, and gets no more rounds than this.
constexpr double kSlowSeconds = 4;
constexpr int kRoundsOfTheSlow = 3;

struct Cost {
  double seconds;
  double megabytes;  // The peak resident size of the largest process.
};

struct Contender {
  std::string name;
  std::string command;
  double goal = 0;  // The least ratio of weft's speed to this one's, if there is one.
  std::vector<Cost> costs{};

  [[nodiscard]] Cost median() const {
    std::vector<Cost> sorted = costs;
    std::sort(sorted.begin(), sorted.end(), [](Cost a, Cost b) { return a.seconds < b.seconds; });
    return sorted[sorted.size() / 2];
  }
};

// A command of plain words is run directly, so that no shell's start is timed. It reads the file
// `items`, and its stdout is dropped. Returns a negative time if it fails.
Cost try_shell(const std::string& command) {
  std::vector<std::string> words = absl::StrSplit(command, ' ');
  if (command.find_first_of("<>|;*") != std::string::npos) words = {"sh", "-c", command};
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, 0, "items", O_RDONLY | O_CREAT, 0600);
  ::posix_spawn_file_actions_addopen(&files, 1, "/dev/null", O_WRONLY, 0);

  const auto start = std::chrono::steady_clock::now();
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, argv[0], &files, nullptr, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) return {-1, 0};
  int status = -1;
  rusage usage{};
  ::wait4(pid, &status, 0, &usage);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {status == 0 ? elapsed.count() : -1, static_cast<double>(usage.ru_maxrss) / 1024};
}

Cost shell(const std::string& command) {
  const Cost cost = try_shell(command);
  if (cost.seconds < 0) throw std::runtime_error("this failed: " + command);
  return cost;
}

// They take turns in shuffled order, so that a change in the machine's speed reaches them all, even
// one that recurs as often as the rounds do.
void race(std::vector<Contender>& contenders, int rounds) {
  std::erase_if(contenders, [](const Contender& contender) {
    const std::string program = contender.command.substr(0, contender.command.find(' '));
    const bool missing = try_shell("command -v " + program + " > /dev/null").seconds < 0;
    if (missing && program == "weft") throw std::runtime_error("weft has not been built");
    if (missing) absl::PrintF("  %-28s not installed\n", contender.name);
    return missing;
  });
  std::vector<std::reference_wrapper<Contender>> order(contenders.begin(), contenders.end());
  std::mt19937 random{std::random_device{}()};
  for (int round = 0; round < rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (Contender& contender : order) {
      if (round >= kRoundsOfTheSlow && contender.median().seconds > kSlowSeconds) continue;
      shell("rm -f log log.* .ninja_log copy");
      contender.costs.push_back(shell(contender.command));
    }
  }
}

const char* verdict(bool met) { return met ? "met" : "MISSED"; }

std::vector<Contender> no_op_runners(int jobs) {
  shell(absl::StrFormat("seq %d > items", jobs));
  shell(R"((printf 'rule t\n command = /usr/bin/true $out\n'; sed 's/.*/build &: t/' items))"
        " > build.ninja");
  return {{"weft", "weft -j2 --joblog log /usr/bin/true"},
          {"bare loop", absl::StrFormat("weft_bench_bare_loop %d 2 /usr/bin/true", jobs), 0.9},
          {"xargs", "xargs -P2 -n1 /usr/bin/true", 1.1},
          {"ninja", "ninja -j2", 1.5},
          {"rush", "rush -j2 /usr/bin/true {}", 2.2},
          {"GNU parallel", "parallel -j2 --joblog log /usr/bin/true", 5}};
}

void measure_rate() {
  absl::PrintF("%d jobs of /usr/bin/true at -j2, with the journal on (median of 9)\n", kRateJobs);
  std::vector<Contender> runners = no_op_runners(kRateJobs);
  race(runners, 9);
  for (const Contender& runner : runners) {
    const double ratio = runner.median().seconds / runners[0].median().seconds;
    absl::PrintF("  %-28s %6.0f jobs/s", runner.name, kRateJobs / runner.median().seconds);
    if (runner.goal > 0) {
      absl::PrintF("   weft is %.2fx; goal %.1fx: %s", ratio, runner.goal,
                   verdict(ratio >= runner.goal));
    }
    absl::PrintF("\n");
  }
}

void measure_startup() {
  absl::PrintF("One job (median of 41)\n");
  std::vector<Contender> runners = no_op_runners(1);
  race(runners, 41);
  for (const Contender& runner : runners) {
    const double milliseconds = runner.median().seconds * 1000;
    absl::PrintF("  %-28s %6.1f ms", runner.name, milliseconds);
    if (runner.name == "weft") absl::PrintF("       goal 5 ms: %s", verdict(milliseconds <= 5));
    absl::PrintF("\n");
  }
}

void report(const char* name, Cost cost, Cost goal) {
  absl::PrintF("  %-28s %6.2f s %6.1f MB   goal ", name, cost.seconds, cost.megabytes);
  if (goal.seconds > 0) {
    absl::PrintF("%.2f s: %s; ", goal.seconds, verdict(cost.seconds <= goal.seconds));
  }
  absl::PrintF("%.0f MB: %s\n", goal.megabytes, verdict(cost.megabytes <= goal.megabytes));
}

void measure_memory() {
  absl::PrintF("A million streamed inputs, as a dry run: all but the processes\n");
  shell("seq 1000000 > items; rm -f log log.*");
  report("weft", shell("weft --dry-run true"), {0, 16});
  report("weft --joblog", shell("weft --dry-run --joblog log true"), {0, 16});
}

void measure_graph() {
  absl::PrintF(
      "A graph of a million jobs, from the start to the end of its first job (median of 3)\n");
  shell(R"(seq 500000 > items; cat > graph.toml <<'END'
version = 1
[job.make]
each = { lines = "items" }
run = ["true", "{}"]
stdout = "made/{id}"
[job.check]
each = "make"
run = ["test", "-e", "made/{id}"]
END)");
  shell(R"((echo id,size; sed 's/.*/&,&k/' items) > items.csv
sed 's/lines = "items"/csv = "items.csv"/; s/"{}"/"{size}"/' graph.toml > table.toml
sed 's|.*|{"id": "make/&", "run": ["true", "&"], "stdout": "made/&"}\
{"id": "check/&", "run": ["test", "-e", "made/&"], "needs": ["make/&"]}|' items > arrays.jsonl
sed 's|.*|{"id": "make/&", "run": "true &", "stdout": "made/&"}\
{"id": "check/&", "run": "test -e made/&", "needs": ["make/&"]}|' items > strings.jsonl)");
  const auto load = [](const std::string& file) {
    return "weft -j1 --fresh --halt now,success=1 -f " + file;
  };
  std::vector<Contender> files{{"TOML and lines", load("graph.toml")},
                               {"TOML and CSV", load("table.toml")},
                               {"JSON Lines, run as arrays", load("arrays.jsonl")},
                               {"JSON Lines, run as strings", load("strings.jsonl")}};
  race(files, 3);
  for (const Contender& file : files) report(file.name.c_str(), file.median(), {2, 300});
}

void measure_output() {
  absl::PrintF("1 GB of output from one job (median of 9)\n");
  shell("yes 'a line of output' | head -c 1000000000 > big");
  for (const std::string sink : {"> copy", "| cat > /dev/null"}) {
    std::vector<Contender> runners{{"cat", "cat big " + sink},
                                   {"weft", "weft cat ::: big " + sink},
                                   {"weft --joblog", "weft --joblog log cat ::: big " + sink}};
    race(runners, 9);  // A virtual machine can take twice as long over pages that it gave back.
    const double floor = runners[0].median().seconds;
    absl::PrintF("  %-28s %6.2f s\n", runners[0].command, floor);
    for (std::size_t i = 1; i < runners.size(); ++i) {
      report(runners[i].name.c_str(), runners[i].median(), {1.5 * floor, 32});
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> parts{{"rate", measure_rate},
                                                {"startup", measure_startup},
                                                {"memory", measure_memory},
                                                {"graph", measure_graph},
                                                {"output", measure_output}};
  std::vector<std::string> chosen(argv + 1, argv + argc);
  if (chosen.empty()) chosen = {"rate", "startup", "memory", "graph", "output"};
  if (!std::all_of(chosen.begin(), chosen.end(),
                   [&](auto& name) { return parts.contains(name); })) {
    absl::FPrintF(stderr, "usage: %s [rate] [startup] [memory] [graph] [output]\n", argv[0]);
    return 2;
  }

  const std::string bin = std::filesystem::canonical("/proc/self/exe").parent_path();
  const char* path = std::getenv("PATH");
  ::setenv("PATH", (bin + ':' + (path != nullptr ? path : "/usr/bin:/bin")).c_str(), 1);
  std::string scratch = std::filesystem::temp_directory_path() / "weft-bench-XXXXXX";
  int status = 0;
  try {
    if (::mkdtemp(scratch.data()) == nullptr) throw std::runtime_error("cannot create " + scratch);
    std::filesystem::current_path(scratch);
    for (const std::string& name : chosen) {
      parts.at(name)();
      std::fflush(stdout);
    }
  } catch (const std::exception& failure) {
    absl::FPrintF(stderr, "%s\n", failure.what());
    status = 1;
  }
  std::filesystem::remove_all(scratch);
  return status;
}
