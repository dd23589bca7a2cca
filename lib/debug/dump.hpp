#pragma once

#include <weft/dump.hpp>

namespace weft::detail {

/// Those of `executor`, and of the loops that ride it.
[[nodiscard]] FutureList unfinished_tasks_within(Scheduler& executor);

/// `at_rest` promises that no task is running, so that the awaits of every one may be read.
[[nodiscard]] TaskDump dump_tasks(Scheduler& executor, bool at_rest);

}  // namespace weft::detail
