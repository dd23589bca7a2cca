#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <weft/loop.hpp>
#include <weft/pool.hpp>
#include <weft/wait.hpp>

#include "conformance/interpreter.hpp"
#include "conformance/run.hpp"

namespace weft::conformance {
namespace {

// No result depends on these lengths: they only decide which interleavings are likely.
constexpr std::chrono::microseconds kRealTick{20};
constexpr std::chrono::milliseconds kPatience{3};

constexpr std::chrono::seconds kHang{40};

/// A wait on a condition outlasts any cancel until it has its lock back, and in another order than
/// the loop's, the holder may have ended without releasing it.
void release_conditions(const Stage& stage) {
  for (const auto& [name, binding] : stage.bindings()) {
    const auto* const lockable = std::any_cast<std::shared_ptr<Lockable>>(&binding.object);
    auto* const condition = lockable != nullptr ? std::get_if<Condition>(lockable->get()) : nullptr;
    try {
      if (condition != nullptr) condition->release();
    } catch (const std::logic_error&) {
      continue;  // It was not locked.
    }
  }
}

/// Lets the tasks run for a while, and then cancels what is left, again and again.
Coro<> see_to_the_end(Stage& stage) {
  const TimePoint limit = now() + kHang;
  for (auto tasks = all_tasks(stage.executor()); !tasks.empty();
       tasks = all_tasks(stage.executor())) {
    const WaitResult<AnyTask> result = co_await wait(tasks, {.timeout = kPatience});
    for (const AnyTask& task : result.pending) task.cancel();
    if (result.done.empty()) release_conditions(stage);
    if (now() > limit) {
      // Unwinding would wait for the tasks.
      std::fprintf(stderr, "no cancel ends this run:\n%s", stage.trace().c_str());
      std::abort();
    }
  }
}

void note_coroutines(const Node& node, std::map<std::string, std::string>& lives) {
  const std::size_t size = node.items.size();
  const std::string word = size != 0 ? node[0].word : "";
  if ((word == "task" && size == 4) || (word == "coro" && size == 3)) lives[node[1].word];
  if (word == "spawn" && size == 5) lives[node[2].word];
  for (const Node& item : node.items) note_coroutines(item, lives);
}

std::string faults_in_trace(const Scenario& scenario, const std::string& trace) {
  std::map<std::string, std::string> lives{{"main", ""}};
  note_coroutines(scenario.main, lives);
  std::istringstream lines(trace);
  std::string faults;
  for (std::string time, actor, word, rest; lines >> time >> actor >> word;) {
    std::getline(lines, rest);
    if (rest.find("<unexpected>") != std::string::npos) faults += actor + " saw a foreign error\n";
    const auto life = lives.find(actor);
    if (life != lives.end() && (word == "start" || word == "exit")) life->second += " " + word;
  }
  for (const auto& [actor, life] : lives) {
    if (life.empty() || life == " start exit") continue;
    faults.append(actor).append(" did").append(life).append("\n");
  }
  return faults;
}

}  // namespace

std::string faults_on_pool(const Scenario& scenario) {
  std::optional<Pool> pool(PoolOptions{.workers = 4});
  pool->set_exception_handler([](const ExceptionReport& /*scenarios leave errors unread*/) {});
  std::optional<Stage> stage(std::in_place, *pool, kRealTick, /*parallel=*/true);
  pool->run([&]() -> Coro<> {
    stage->bind_task("main", create_task(coroutine(*stage, "main", scenario.main)));
    co_return;
  });
  Loop().run(see_to_the_end(*stage));
  pool.reset();

  const std::string trace = stage->trace();
  std::string faults = faults_in_trace(scenario, trace);
  for (const auto& [name, binding] : stage->bindings()) {
    const auto* const task = std::any_cast<AnyTask>(&binding.object);
    if (task != nullptr && !task->done()) faults += name + " is still pending\n";
  }
  const std::weak_ptr<const void> token = stage->token();
  stage.reset();
  if (!token.expired()) faults += "a coroutine, a callback or an error has leaked\n";
  return faults.empty() ? "" : "# " + scenario.name + "\n" + faults + trace;
}

}  // namespace weft::conformance
