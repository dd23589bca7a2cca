#pragma once

#include <memory>
#include <weft/batch/source.hpp>

#include "cli/settings.hpp"

namespace weft::cli {

/// The jobs that a command and its inputs describe, made as they are asked for. `settings` must
/// outlive them.
///
/// Throws: Refusal for a bad template, or a bad row in any input that is not a pipe.
[[nodiscard]] std::unique_ptr<batch::JobSource> command_jobs(const Settings& settings);

}  // namespace weft::cli
