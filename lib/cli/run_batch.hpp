#pragma once

#include <string_view>
#include <weft/batch/run.hpp>

#include "cli/settings.hpp"

namespace weft::cli {

inline constexpr int kOwnError = 255;

/// Writes one line of weft's own to stderr.
void complain(std::string_view message);

/// Says so if weft is about to wait for inputs to be typed.
void hint_if_input_is_typed(const Settings& settings);

/// Throws what a run on a cluster would, before its first job, for these jobs.
void check_for_cluster(const Settings& settings);

/// Runs the job file or the command line with `options`.
[[nodiscard]] batch::Summary run_jobs(const Settings& settings, batch::Options options);

/// Tells stderr what went wrong, if anything did.
void report_failures(const batch::Summary& summary, const Settings& settings);

/// Runs the batch, with its progress and summary. Gives the exit status, or dies by the signal
/// that stopped it.
[[nodiscard]] int run_batch(const Settings& settings);

}  // namespace weft::cli
