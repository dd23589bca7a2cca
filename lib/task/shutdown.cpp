#include "task/shutdown.hpp"

#include <atomic>

#include "task/blocking_wait.hpp"
#include "task/cancel_walk.hpp"
#include "task/registry.hpp"
#include "task/report.hpp"

namespace weft::detail {
namespace {

/// A job of the executor that it shuts down, which listens to one leftover at a time.
class Shutdown final : public WithSlot<void, FutureState>, Listener {
 public:
  explicit Shutdown(Scheduler& executor) noexcept : Listener(&resume, &executor) {}

  [[nodiscard]] bool begun() const noexcept { return begun_; }

  void begin() noexcept {
    if (begun_.exchange(true)) return;
    kept_ = scheduler->share();
    proceed();
  }

  OnCancel begin_cancel(const Failure& /*reason*/, CancelScope& /*scope*/) noexcept override {
    return OnCancel::kDeclined;
  }

 private:
  static void resume(Job& job, Fate /*either*/) noexcept { static_cast<Shutdown&>(job).proceed(); }

  void proceed() noexcept {
    Registry& registry = registry_of(*scheduler);
    do {
      for (; !leftovers_.empty(); leftovers_.pop_back()) {
        if (leftovers_.back()->listen(*this, Order::kAny)) return;
      }
      leftovers_ = registry.unfinished_tasks();
      cancel_together(leftovers_);
      if (!leftovers_.empty()) continue;
      for (const SchedulerRef& loop : registry.riders()) {
        leftovers_.push_back(Ref<FutureState>::share(&shut_down(loop->scheduler)));
      }
    } while (!leftovers_.empty() || !registry.try_close());

    scheduler->stop_accepting();
    if (!scheduler->serial() || scheduler->stop_if_resting()) return finish();
    // A loop stops as one of its own jobs, after those that are queued.
    action = [](Job& job, Fate fate) noexcept {
      auto& self = static_cast<Shutdown&>(job);
      if (fate == Fate::kRun) self.scheduler->stop();
      self.finish();
    };
    scheduler->post(*this);
  }

  void finish() noexcept {
    const SchedulerRef executor = std::move(kept_);
    if (const SchedulerRef& host = registry_of(*scheduler).host) {
      registry_of(host->scheduler).remove_rider(*scheduler);
    }
    claim_uncontested(Claim::kFinished);
    publish();
  }

  std::atomic<bool> begun_{false};
  SchedulerRef kept_;
  EssentialVector<Ref<FutureState>> leftovers_;
};

void list_tasks(Scheduler& executor, std::vector<std::string>& names) {
  for (const auto& task : registry_of(executor).unfinished_tasks()) {
    names.push_back(task->as_task()->name());
  }
  for (const SchedulerRef& loop : registry_of(executor).riders()) {
    list_tasks(loop->scheduler, names);
  }
}

}  // namespace

Ref<FutureState> prepare_shutdown(Scheduler& executor) {
  return Ref<FutureState>::adopt(new Shutdown(executor));
}

FutureState& shut_down(Scheduler& executor) noexcept {
  auto& shutdown = static_cast<Shutdown&>(*registry_of(executor).shutdown);
  shutdown.begin();
  return shutdown;
}

bool shutdown_has_begun(Scheduler& executor) noexcept {
  return static_cast<Shutdown&>(*registry_of(executor).shutdown).begun();
}

void shut_down_and_wait(Scheduler& executor) noexcept {
  BlockingWait wait(shut_down(executor));
  if (!wait.wait_for(kPatience)) report_slow_shutdown(executor);
}

void report_slow_shutdown(Scheduler& executor) noexcept try {
  constexpr std::size_t kMostNamed = 20;
  std::vector<std::string> names;
  list_tasks(executor, names);
  std::string message = "shutdown is still waiting for";
  for (std::size_t i = 0; i < names.size() && i < kMostNamed; ++i) {
    message += (i == 0 ? " " : ", ") + names[i];
  }
  if (names.size() > kMostNamed) {
    message += " and " + std::to_string(names.size() - kMostNamed) + " more";
  }
  if (names.empty()) message += " a callback";
  report(&executor, {message, nullptr, names.size() == 1 ? names.front() : ""});
} catch (const std::bad_alloc&) {
  report(&executor, {"slow shutdown", nullptr, {}});  // Short enough to need no memory.
}

}  // namespace weft::detail
