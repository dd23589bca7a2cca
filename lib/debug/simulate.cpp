#include <absl/strings/str_cat.h>

#include <ostream>
#include <ranges>
#include <weft/simulate.hpp>

#include "debug/dump.hpp"
#include "debug/simulated_pool.hpp"
#include "debug/wait_graph.hpp"
#include "task/cancel_walk.hpp"
#include "task/registry.hpp"
#include "task/report.hpp"
#include "task/shutdown.hpp"

namespace weft::detail {
namespace {

/// One run: the program, then the shutdown that `run` would do, then whatever it takes to free the
/// tasks that are still there.
class Simulation : public Pinned {
 public:
  explicit Simulation(SimulateOptions options)
      : options_(options),
        executor_(make_executor<SimulatedPool>(options.seed)),
        pool_(static_cast<SimulatedPool&>(executor_.scheduler())) {
    executor_.set_exception_handler([this](const ExceptionReport& report) {
      if (!report.exception) return detail::report(nullptr, report);
      if (!unhandled_.exception) unhandled_ = report;
    });
  }

  ~Simulation() {
    if (unwind()) {
      run_ready_jobs();
      pool_.stop();
    } else {
      abandon();
    }
    executor_.set_exception_handler(nullptr);
  }

  AnyFuture run(const StartProgram& start) {
    AnyFuture program = start(executor_);
    run_to_end_of(program.state(), "the program");
    program.state().retrieve_failure().throw_if_any();
    run_to_end_of(shut_down(pool_), "the shutdown after the program's end");
    run_ready_jobs();
    if (unhandled_.exception) std::rethrow_exception(unhandled_.exception);
    return program;
  }

 private:
  enum class Pause : std::uint8_t { kDone, kStuck, kOutOfSteps };

  /// A run that has failed gets `max_steps` more to end its tasks, and at least this many rounds of
  /// cancels. A cancel counts as several steps, since it is likely to be thrown.
  static constexpr std::size_t kFewestRounds = 64;
  static constexpr std::uint64_t kStepsPerCancel = 100;
  static constexpr std::uint64_t kStepsPerRound = 10'000;
  static constexpr std::uint64_t kStepsPerRoundAndTask = 8;

  Pause run_until(const FutureState& goal, std::uint64_t last_step) noexcept {
    while (!goal.published()) {
      if (pool_.steps() >= last_step) return Pause::kOutOfSteps;
      if (!pool_.step()) return Pause::kStuck;
    }
    return Pause::kDone;
  }

  void run_ready_jobs() noexcept {
    while (pool_.has_ready_job()) static_cast<void>(pool_.step());
  }

  void run_to_end_of(const FutureState& goal, const char* what) {
    const Pause pause = run_until(goal, options_.max_steps);
    if (pool_.disturbed() || (pause == Pause::kStuck && pool_.waits_for_outside())) {
      throw std::logic_error(
          "weft: the program depends on another thread or library, which a simulation cannot "
          "replay");
    }
    if (pause == Pause::kDone) return;
    std::string reason = absl::StrCat("weft: with seed ", options_.seed, ", ", what);
    if (pause == Pause::kStuck) {
      absl::StrAppend(&reason, " is stuck: nothing can run", earlier_error());
      throw DeadlockError(reason, dump_tasks(pool_, true));
    }
    absl::StrAppend(&reason, " is still running after max_steps = ", options_.max_steps,
                    earlier_error());
    throw StepLimitError(reason, dump_tasks(pool_, true));
  }

  /// A task that has died is often why the others are stuck.
  [[nodiscard]] std::string earlier_error() const {
    if (!unhandled_.exception) return "";
    return "\nearlier, " + unhandled_.message + ": " + describe(unhandled_.exception);
  }

  /// Ends every task, by cancelling it as often as that takes. False if some will not end.
  bool unwind() {
    const FutureState& closed = shut_down(pool_);
    if (closed.published()) return true;
    const std::size_t tasks = unfinished_tasks_within(pool_).size();
    const std::uint64_t steps = kStepsPerRound + kStepsPerRoundAndTask * tasks;
    std::size_t waits_to_break = tasks + kFewestRounds;
    for (std::uint64_t round = 0, spent = 0; round < kFewestRounds || spent < options_.max_steps;) {
      const std::uint64_t before = pool_.steps();
      if (run_until(closed, before + steps) == Pause::kDone) return true;
      if (pool_.steps() != before || round == 0) {
        const FutureList left = unfinished_tasks_within(pool_);
        cancel_together(left);
        spent += pool_.steps() - before + kStepsPerCancel * left.size();
        ++round;
      } else if (waits_to_break-- == 0 || !(break_newest_wait() || outside_answers())) {
        break;
      }
    }
    return false;
  }

  /// Cancels a future that a task awaits through `uncancellable`. The newest task goes first, since
  /// an older one may be waiting in order to keep alive what that one has borrowed.
  bool break_newest_wait() {
    const FutureList tasks = unfinished_tasks_within(pool_);
    for (const auto& newest : std::views::reverse(tasks)) {
      TaskState& task = *newest->as_task();
      const TaskPin pin(task);
      if (!pin.parked()) continue;
      FutureState* const future = task.wait().blocker().future;
      if (future == nullptr || future->as_task() != nullptr) continue;
      if (future->cancel(Failure::cancellation()) && future->done()) return true;
    }
    return false;
  }

  bool outside_answers() noexcept {
    return pool_.waits_for_outside() && pool_.wait_for_outside(kPatience);
  }

  /// Destroying a coroutine in the middle of a wait would free what others have borrowed from it.
  /// The tasks stay as they are and never run again, and since they point at their executor, so
  /// does that.
  void abandon() {
    struct Grave {
      Executor executor;
      Grave* older;
    };
    static Atomic<Grave*> newest{nullptr};
    auto* const grave = new Grave{executor_, nullptr};
    grave->older = newest.exchange(grave, kRelaxed);
    report(nullptr, {"the simulation abandons tasks that no cancel ends", nullptr, {}});
  }

  const SimulateOptions options_;
  ExceptionReport unhandled_;
  const Executor executor_;
  SimulatedPool& pool_;
  const SchedulerScope scope_{pool_, nullptr, nullptr};
};

}  // namespace

AnyFuture simulate(const StartProgram& start, SimulateOptions options) {
  check_may_block("simulate");
  std::exception_ptr failure;
  {
    // The tasks are ended outside any unwinding, which their destructors could tell.
    Simulation simulation(options);
    try {
      return simulation.run(start);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  std::rethrow_exception(failure);
}

std::optional<FailedRun> explore(const StartProgram& start, ExploreOptions options) {
  check_may_block("explore");
  for (std::uint64_t run = 0; run < options.runs; ++run) {
    const std::uint64_t seed = options.first_seed + run;
    try {
      static_cast<void>(simulate(start, {.seed = seed, .max_steps = options.max_steps}));
    } catch (...) {
      return FailedRun{seed, std::current_exception()};
    }
  }
  return std::nullopt;
}

}  // namespace weft::detail

namespace weft {

StuckError::StuckError(const std::string& reason, TaskDump dump)
    : std::runtime_error(reason + "\n" + dump.text()),
      dump_(std::make_shared<const TaskDump>(std::move(dump))) {}

std::ostream& operator<<(std::ostream& out, const FailedRun& run) {
  return out << "seed " << run.seed << " fails with " << describe(run.exception);
}

}  // namespace weft
