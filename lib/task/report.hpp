#pragma once

#include <weft/executor.hpp>

namespace weft::detail {

/// Gives `report` to the exception handler of `executor`, or prints it if there is none.
void report(Scheduler* executor, const ExceptionReport& report) noexcept;

}  // namespace weft::detail
