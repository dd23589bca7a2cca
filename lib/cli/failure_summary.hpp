#pragma once

#include <string>
#include <weft/batch/run.hpp>

#include "cli/settings.hpp"

namespace weft::cli {

/// Which jobs failed, why, and how to run only those again. Empty if none did.
[[nodiscard]] std::string failure_summary(const batch::Summary& summary, const Settings& settings);

}  // namespace weft::cli
