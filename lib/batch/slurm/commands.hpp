#pragma once

// Slurm's own commands. The accounting database is never asked, since a cluster need not have one.

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <weft/coro.hpp>
#include <weft/subprocess.hpp>

namespace weft::batch::slurm {

/// Runs a command out of the reach of Ctrl-C, and gives its output without surrounding blanks. If
/// it cannot be started, or takes over a minute, it has failed and `err` says so.
Coro<Subprocess::Output> ask(std::vector<std::string> command);

/// A command for one job, given as sbatch prints it: "ID" or "ID;CLUSTER".
[[nodiscard]] std::vector<std::string> scancel_command(const std::string& job);

/// One of squeue's fields, such as "%T". Empty if squeue fails or does not list the job.
Coro<std::string> job_field(std::string job, std::string field);

/// Whether a job in this state, as squeue spells it, will never run again.
[[nodiscard]] bool is_final(std::string_view state);

/// How long the job may still run, if squeue says.
Coro<std::optional<std::chrono::seconds>> time_left(std::string job);

}  // namespace weft::batch::slurm
