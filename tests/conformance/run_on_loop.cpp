#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <weft/loop.hpp>

#include "conformance/interpreter.hpp"
#include "conformance/run.hpp"

namespace weft::conformance {
namespace {

constexpr std::chrono::milliseconds kVirtualTick{1};
constexpr int kWatchdogTicks = 1000;
constexpr int kMostFirings = 50;

class LoopRun {
 public:
  explicit LoopRun(const Scenario& scenario) {
    loop_.set_exception_handler([](const ExceptionReport& /*not part of the trace*/) {});
    arm_watchdog();
    main_ = loop_.create_task(coroutine(stage_, "main", scenario.main));
    stage_.bind_task("main", main_);
  }

  std::string trace() {
    while (!main_.done()) iterate();
    iterate_on_this_tick();
    wind_down();

    std::string end;
    try {
      end = ending(text(main_.result()));
    } catch (...) {
      end = ending(std::current_exception());
    }
    stage_.emit("loop", "run" + end);
    for (const auto& [name, binding] : stage_.bindings()) {
      if (name == "main" || !binding.future) continue;
      stage_.emit("loop", "state " + name + ending(state_of(*binding.future)));
    }
    return stage_.trace();
  }

 private:
  void arm_watchdog() {
    loop_.call_later(kWatchdogTicks * kVirtualTick, [this] {
      arm_watchdog();
      stage_.emit("loop", "deadlock");
      if (++firings_ == 1 && !main_.done()) {
        main_.cancel();
      } else {
        cancel_all();
      }
    });
  }

  std::vector<AnyTask> cancel_all() {
    std::vector<AnyTask> tasks = all_tasks(loop_);
    for (const AnyTask& task : tasks) task.cancel();
    return tasks;
  }

  void iterate() {
    next_needed_ = loop_.run_once().value_or(kNever);
    if (firings_ > kMostFirings) {
      // Unwinding would wait for the tasks.
      std::fprintf(stderr, "no cancel ends this scenario:\n%s", stage_.trace().c_str());
      std::abort();
    }
  }

  void iterate_on_this_tick() {
    loop_.call_soon([] {});
    iterate();
  }

  void wind_down() {
    std::vector<AnyTask> cancelled;
    for (;;) {
      if (!all_tasks(loop_).empty()) {
        if (std::ranges::all_of(cancelled, &AnyTask::done)) cancelled = cancel_all();
        iterate();
      } else if (next_needed_ <= loop_.now()) {
        iterate_on_this_tick();
      } else {
        return;
      }
    }
  }

  const Loop loop_{LoopOptions{.virtual_time = true}};
  Stage stage_{loop_, kVirtualTick, /*parallel=*/false};
  Task<int> main_;
  TimePoint next_needed_ = kNever;
  int firings_ = 0;
};

}  // namespace

std::string trace_on_loop(const Scenario& scenario) {
  return "# " + scenario.name + "\n" + LoopRun(scenario).trace();
}

}  // namespace weft::conformance
