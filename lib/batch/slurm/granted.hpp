#pragma once

// What Slurm has granted, as its variables tell it.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "batch/slurm/link.hpp"

namespace weft::batch::slurm {

/// The resource whose tokens are a node's GPUs.
inline constexpr const char* kGpuResource = "gpu";

/// The id of the allocation that this process is in; empty if there is none.
[[nodiscard]] std::string current_job();

/// The names of its nodes, in Slurm's compressed spelling.
[[nodiscard]] std::string granted_nodes();

/// How many CPUs it has on each of those. Throws Error if Slurm does not say.
[[nodiscard]] std::vector<std::uint32_t> granted_cpus();

/// Its bytes of memory on a node that has `cpus` of its CPUs.
[[nodiscard]] std::uint64_t granted_memory(std::uint32_t cpus, const Offer& node);

/// The GPUs of the step that this process is in, numbered as its programs see them.
[[nodiscard]] std::vector<std::string> granted_gpus();

/// This process's variables, less those that describe the shape of its own job or step. srun
/// would take them for options, and a later job would inherit them.
[[nodiscard]] std::vector<std::string> neutral_environment();

}  // namespace weft::batch::slurm
