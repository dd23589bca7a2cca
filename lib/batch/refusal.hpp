#pragma once

#include <string>
#include <weft/batch/job.hpp>
#include <weft/batch/options.hpp>

namespace weft::batch {

/// Names a job inside a message, with its origin.
[[nodiscard]] std::string mention(const Job& job);

/// Throws Error with "ORIGIN: job 'NAME' COMPLAINT".
[[noreturn]] void refuse(const Job& job, const std::string& complaint);

/// Refuses options under which no job could ever start.
void check_options(const Options& options);

/// Refuses a job that says nothing to run, or contradicts itself.
void check_runnable(const Job& job);

/// Refuses a job that asks for more than there is. What a cluster has is not known beforehand.
void check_demand(const Job& job, const Options& options);

}  // namespace weft::batch
