#include <weft/executor.hpp>

#include "task/registry.hpp"

namespace weft {

void Executor::set_exception_handler(std::function<void(const ExceptionReport&)> handler) const {
  detail::registry_of(scheduler()).set_handler(std::move(handler));
}

detail::Scheduler& detail::scheduler_of(const Executor& executor) noexcept {
  return executor.scheduler();
}

Executor current_executor() {
  return Executor(detail::current_scheduler("current_executor").share());
}

AnyTask current_task() noexcept {
  if (detail::running.strand == nullptr) return {};
  return AnyTask(detail::Ref<detail::FutureState>::share(&detail::running_task()));
}

std::vector<AnyTask> all_tasks(const Executor& executor) {
  executor.scheduler().check_process();
  std::vector<AnyTask> tasks;
  for (auto& task : detail::registry_of(executor.scheduler()).unfinished_tasks()) {
    tasks.emplace_back(std::move(task));
  }
  return tasks;
}

}  // namespace weft
