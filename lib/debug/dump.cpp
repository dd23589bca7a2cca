#include "debug/dump.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <iterator>

#include "debug/wait_graph.hpp"
#include "task/registry.hpp"

namespace weft::detail {
namespace {

/// The coroutines that only keep a user's callable or awaitable alive say nothing.
bool is_wrapper(const std::source_location& where) noexcept {
  return std::string_view(where.file_name()).ends_with("weft/detail/task/own.hpp");
}

void read_awaits(const TaskState& task, TaskInfo& info) {
  constexpr std::size_t kEnd = TaskInfo::kAwaitsAtEachEnd;
  for (Resumer at = task.resume_point(); at; at = at.frame().caller) {
    const std::source_location& where = at.frame().where;
    if (is_wrapper(where)) continue;
    if (info.awaits.size() < 2 * kEnd) {
      info.awaits.push_back(where);
    } else {
      info.awaits[kEnd + info.omitted_awaits++ % kEnd] = where;  // The second half is a ring.
    }
  }
  if (info.omitted_awaits == 0) return;
  const auto ring = info.awaits.begin() + kEnd;
  std::rotate(ring, ring + static_cast<std::ptrdiff_t>(info.omitted_awaits % kEnd),
              info.awaits.end());
}

std::string describe_event(const Blocker& blocker, const Scheduler& executor) {
  std::string text = blocker.what;
  if (blocker.descriptor >= 0) {
    absl::StrAppendFormat(&text, " on descriptor %d", blocker.descriptor);
  }
  if (blocker.deadline != kNever) {
    const std::chrono::duration<double> left = blocker.deadline - executor.now();
    absl::StrAppendFormat(&text, " with %.3f s left", std::max(left.count(), 0.0));
  }
  return text;
}

/// Fills in all of `info` but the description of the node that it waits for, which it gives.
std::optional<WaitGraph::Node> inspect(WaitGraph& graph, WaitGraph::Node node, bool at_rest,
                                       TaskInfo& info) {
  TaskState& task = graph.task(node);
  info.id = WaitGraph::id(node);
  info.name = task.name();
  const TaskPin pin(task);
  info.cancelling = static_cast<int>(task.word().requests());
  if (!pin.parked()) {
    if (at_rest && task.has_waited()) read_awaits(task, info);
    return std::nullopt;
  }
  read_awaits(task, info);
  const Blocker blocker = task.wait().blocker();
  info.state = blocker.over ? TaskInfo::State::kReady : TaskInfo::State::kWaiting;
  if (blocker.over) return std::nullopt;
  info.waits_for = describe_event(blocker, *task.scheduler);
  return graph.add_wait(node, task.wait(), blocker);
}

}  // namespace

FutureList unfinished_tasks_within(Scheduler& executor) {
  Registry& registry = registry_of(executor);
  const auto own = registry.unfinished_tasks();
  FutureList tasks(own.begin(), own.end());
  for (const SchedulerRef& loop : registry.riders()) {
    std::ranges::move(unfinished_tasks_within(loop->scheduler), std::back_inserter(tasks));
  }
  return tasks;
}

TaskDump dump_tasks(Scheduler& executor, bool at_rest) {
  FutureList tasks = unfinished_tasks_within(executor);
  TaskDump dump;
  dump.tasks.resize(tasks.size());
  std::vector<std::optional<WaitGraph::Node>> awaited(tasks.size());
  WaitGraph graph(std::move(tasks));
  for (std::size_t i = 0; i < awaited.size(); ++i) {
    awaited[i] = inspect(graph, i, at_rest, dump.tasks[i]);
  }
  graph.complete();
  for (std::size_t i = 0; i < awaited.size(); ++i) {
    if (awaited[i]) dump.tasks[i].waits_for = graph.describe(*awaited[i]);
  }
  dump.deadlocks = graph.deadlocks();
  return dump;
}

}  // namespace weft::detail

weft::TaskDump weft::dump_tasks(const Executor& executor) {
  executor.scheduler().check_process();
  return detail::dump_tasks(executor.scheduler(), false);
}
