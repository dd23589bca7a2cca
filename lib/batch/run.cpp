#include <algorithm>
#include <csignal>
#include <weft/batch/run.hpp>
#include <weft/weft.hpp>

#include "batch/engine.hpp"
#include "batch/refusal.hpp"

namespace weft::batch {
namespace {

// On this thread, for a scope, turns the signals that a failed write raises into plain errors.
class WriteSignalsBlocked {
 public:
  WriteSignalsBlocked() {
    ::sigemptyset(&signals_);
    ::sigaddset(&signals_, SIGPIPE);
    ::sigaddset(&signals_, SIGXFSZ);
    ::pthread_sigmask(SIG_BLOCK, &signals_, &before_);
  }
  WriteSignalsBlocked(const WriteSignalsBlocked&) = delete;
  WriteSignalsBlocked& operator=(const WriteSignalsBlocked&) = delete;
  ~WriteSignalsBlocked() {
    const timespec at_once{};
    while (::sigtimedwait(&signals_, nullptr, &at_once) > 0) {
    }
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

std::unique_ptr<Plan> plan_for(JobSource& source, const Options& options) {
  return plan_stream(source, options);
}

std::unique_ptr<Plan> plan_for(const Graph& graph, const Options& options) {
  return plan_graph(graph, options);
}

Summary run_here(auto& jobs, const Options& options, ExecutorSource executor,
                 const std::stop_token& stop) {
  check_options(options);
  const WriteSignalsBlocked blocked;
  Loop loop;
  Engine engine(loop, plan_for(jobs, options), options, std::move(executor));
  const std::stop_callback on_stop(stop, [&engine] { engine.interrupt(); });
  return loop.run(engine.run());
}

Summary run_with_own_pool(auto& jobs, const Options& options) {
  std::optional<Pool> pool;
  const auto executor = [&pool]() -> Executor {
    if (!pool) pool.emplace();
    return *pool;
  };
  return run_here(jobs, options, executor, {});
}

// The engine makes blocking calls on files, so it does not ride on the caller's pool.
template <class Jobs>
Coro<Summary> run_beside(Jobs& jobs, const Options& options) {
  const Executor caller = current_executor();
  const auto body = [&](std::stop_token stop) {
    return run_here(jobs, options, [&caller] { return caller; }, stop);
  };
  co_return co_await to_thread(body);
}

}  // namespace

int Summary::exit_status() const {
  if (signal != 0) return 128 + signal;
  if (!error.empty()) return 255;
  if (halt_status) return *halt_status;
  if (progress.failed == 0) return complete ? 0 : 255;
  return static_cast<int>(std::min<std::uint64_t>(progress.failed, 101));
}

Summary run(JobSource& source, const Options& options) {
  return run_with_own_pool(source, options);
}

Summary run(const Graph& graph, const Options& options) {
  return run_with_own_pool(graph, options);
}

Coro<Summary> run_async(JobSource& source, const Options& options) {
  return run_beside(source, options);
}

Coro<Summary> run_async(const Graph& graph, const Options& options) {
  return run_beside(graph, options);
}

}  // namespace weft::batch
