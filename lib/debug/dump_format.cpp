#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <array>
#include <weft/dump.hpp>

#include "debug/quote.hpp"

namespace weft {
namespace {

using absl::StrAppend;
using detail::quote;

const char* state_name(TaskInfo::State state) {
  constexpr std::array kNames{"waiting", "ready", "active"};
  return kNames.at(static_cast<std::size_t>(state));
}

void cycle_as_text(std::string* out, const Cycle& cycle) {
  StrAppend(out, "deadlock: ", cycle.front().description, "\n");
  for (std::size_t i = 1; i <= cycle.size(); ++i) {
    StrAppend(out, "  waits for ", cycle[i % cycle.size()].description, "\n");
  }
}

void task_as_text(std::string* out, const TaskInfo& task) {
  StrAppend(out, "task #", task.id, " ", quote(task.name), ": ", state_name(task.state));
  if (!task.waits_for.empty()) StrAppend(out, " for ", task.waits_for);
  if (task.cancelling != 0) StrAppend(out, " (cancelling ", task.cancelling, ")");
  StrAppend(out, "\n");
  for (std::size_t i = 0; i < task.awaits.size(); ++i) {
    if (i == TaskInfo::kAwaitsAtEachEnd && task.omitted_awaits != 0) {
      StrAppend(out, "  ... ", task.omitted_awaits, " more\n");
    }
    const std::source_location& at = task.awaits[i];
    StrAppend(out, "  at ", at.file_name(), ":", at.line(), " in ", at.function_name(), "\n");
  }
}

void await_as_json(std::string* out, const std::source_location& at) {
  StrAppend(out, R"({"function":)", quote(at.function_name()), R"(,"file":)", quote(at.file_name()),
            R"(,"line":)", at.line(), "}");
}

void task_as_json(std::string* out, const TaskInfo& task) {
  StrAppend(out, R"({"id":)", task.id, R"(,"name":)", quote(task.name), R"(,"state":")",
            state_name(task.state), R"(","cancelling":)", task.cancelling, R"(,"waits_for":)",
            task.waits_for.empty() ? "null" : quote(task.waits_for), R"(,"awaits":[)",
            absl::StrJoin(task.awaits, ",", await_as_json), R"(],"omitted_awaits":)",
            task.omitted_awaits, "}");
}

void step_as_json(std::string* out, const CycleStep& step) {
  StrAppend(out, R"({"id":)", step.id, R"(,"description":)", quote(step.description), "}");
}

void cycle_as_json(std::string* out, const Cycle& cycle) {
  StrAppend(out, "[", absl::StrJoin(cycle, ",", step_as_json), "]");
}

}  // namespace

std::string TaskDump::text() const {
  return absl::StrJoin(deadlocks, "", cycle_as_text) + absl::StrJoin(tasks, "", task_as_text);
}

std::string TaskDump::json() const {
  return absl::StrCat(R"({"version":1,"tasks":[)", absl::StrJoin(tasks, ",", task_as_json),
                      R"(],"deadlocks":[)", absl::StrJoin(deadlocks, ",", cycle_as_json), "]}");
}

}  // namespace weft
