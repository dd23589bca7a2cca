#pragma once

// All of weft, except the optional headers for other libraries.

#include <weft/context.hpp>
#include <weft/copyable.hpp>
#include <weft/coro.hpp>
#include <weft/counters.hpp>
#include <weft/descriptor.hpp>
#include <weft/errors.hpp>
#include <weft/executor.hpp>
#include <weft/fork_join.hpp>
#include <weft/future.hpp>
#include <weft/gather.hpp>
#include <weft/handle.hpp>
#include <weft/loop.hpp>
#include <weft/moved.hpp>
#include <weft/outcome.hpp>
#include <weft/parallel.hpp>
#include <weft/pool.hpp>
#include <weft/processors.hpp>
#include <weft/promise.hpp>
#include <weft/propagate.hpp>
#include <weft/readiness.hpp>
#include <weft/run.hpp>
#include <weft/settle.hpp>
#include <weft/shield.hpp>
#include <weft/signals.hpp>
#include <weft/sleep.hpp>
#include <weft/task.hpp>
#include <weft/task_group.hpp>
#include <weft/time.hpp>
#include <weft/timeout.hpp>
#include <weft/to_thread.hpp>
#include <weft/uncancellable.hpp>
#include <weft/wait.hpp>
#include <weft/wait_for.hpp>
