#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <weft/batch/place.hpp>

#include "batch/slurm/link.hpp"

namespace weft::batch::slurm {

/// The first argument of a worker's command line.
inline constexpr std::string_view kWorkerFlag = "--slurm-worker";

/// Greets a coordinator, and runs its commands at `place` until it closes the link. What is still
/// running then is stopped.
///
/// Cancellation: must not be cancelled.
/// Throws: Error if the link breaks in any other way.
Coro<> work(const Stream& in, const Stream& out, Place& place, const Offer& offer);

/// The arguments for a worker that runs jobs as this process would with `options`.
[[nodiscard]] std::vector<std::string> worker_arguments(const Options& options);

/// Is a worker, on stdin and stdout, given what `worker_arguments` made.
void run_worker(std::span<const std::string> arguments);

}  // namespace weft::batch::slurm
