#include "batch/slurm/granted.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "batch/environment.hpp"

namespace weft::batch::slurm {
namespace {

// Each stands for all the names that start with it.
constexpr auto kShapingVariables = std::to_array<std::string_view>(
    {"SLURM_CPUS_PER_", "SLURM_CPU_BIND", "SLURM_DISTRIBUTION=", "SLURM_EXACT=", "SLURM_EXCLUSIVE=",
     "SLURM_GPUS=", "SLURM_GPUS_PER_", "SLURM_GPU_BIND=", "SLURM_LABELIO=", "SLURM_MEM_PER_",
     "SLURM_NPROCS=", "SLURM_NTASKS", "SLURM_STDERRMODE=", "SLURM_STDINMODE=", "SLURM_STDOUTMODE=",
     "SLURM_STEP_GPUS=", "SLURM_TRES_PER_TASK=", "SRUN_CPUS_PER_TASK="});

std::string slurm_variable(const char* name) { return environment_variable(name).value_or(""); }

std::uint64_t megabytes_in(const char* name) {
  std::uint64_t megabytes = 0;
  return absl::SimpleAtoi(slurm_variable(name), &megabytes) ? megabytes << 20 : 0;
}

}  // namespace

std::string current_job() { return slurm_variable("SLURM_JOB_ID"); }

std::string granted_nodes() { return slurm_variable("SLURM_JOB_NODELIST"); }

// Such as "72(x2),36".
std::vector<std::uint32_t> granted_cpus() {
  constexpr std::uint32_t kMostNodes = 1 << 20;
  const std::string text = slurm_variable("SLURM_JOB_CPUS_PER_NODE");
  const std::vector<std::string> groups = absl::StrSplit(text, ',');
  std::vector<std::uint32_t> counts;
  for (const std::string& group : groups) {
    const std::vector<std::string> numbers =
        absl::StrSplit(group, absl::ByAnyChar("(x)"), absl::SkipEmpty());
    std::uint32_t cpus = 0;
    std::uint32_t nodes = 1;
    if (numbers.empty() || !absl::SimpleAtoi(numbers[0], &cpus) ||
        (numbers.size() > 1 && !absl::SimpleAtoi(numbers[1], &nodes)) || nodes > kMostNodes) {
      throw Error("SLURM_JOB_ID is set, but SLURM_JOB_CPUS_PER_NODE is '" + text +
                  "'. To submit an allocation from here, unset SLURM_JOB_ID");
    }
    counts.insert(counts.end(), nodes, cpus);
  }
  return counts;
}

std::uint64_t granted_memory(std::uint32_t cpus, const Offer& node) {
  for (const std::uint64_t bytes :
       {megabytes_in("SLURM_MEM_PER_NODE"), megabytes_in("SLURM_MEM_PER_CPU") * cpus,
        megabytes_in("SLURM_MEM_PER_GPU") * node.gpus.size()}) {
    if (bytes > 0) return bytes;
  }
  return node.memory;
}

std::vector<std::string> granted_gpus() {
  std::string list = slurm_variable("SLURM_STEP_GPUS");
  // Without that, these are only inherited. With it, they allow for a cgroup's renumbering.
  for (const char* name : {"ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (!list.empty() && !slurm_variable(name).empty()) list = slurm_variable(name);
  }
  return absl::StrSplit(list, ',', absl::SkipEmpty());
}

std::vector<std::string> neutral_environment() {
  std::vector<std::string> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const auto starts = [setting](std::string_view name) { return setting.starts_with(name); };
    if (std::ranges::none_of(kShapingVariables, starts)) kept.emplace_back(setting);
  }
  return kept;
}

}  // namespace weft::batch::slurm
