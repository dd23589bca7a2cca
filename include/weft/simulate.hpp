#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <weft/dump.hpp>
#include <weft/executor.hpp>

namespace weft {

/// A simulation did not get to its end. `what()` includes the dump's text.
class StuckError : public std::runtime_error {
 public:
  StuckError(const std::string& reason, TaskDump dump);

  /// The tasks at the moment that the simulation gave up.
  [[nodiscard]] const TaskDump& dump() const noexcept { return *dump_; }

 private:
  std::shared_ptr<const TaskDump> dump_;
};

/// Tasks are waiting, and nothing is left that could wake them.
class DeadlockError : public StuckError {
 public:
  using StuckError::StuckError;
};

/// The program was still running after `max_steps`.
class StepLimitError : public StuckError {
 public:
  using StuckError::StuckError;
};

inline constexpr std::uint64_t kDefaultMaxSteps = 10'000'000;

struct SimulateOptions {
  std::uint64_t seed = 0;
  /// A step is one turn of a task, a callback or a timer.
  std::uint64_t max_steps = kDefaultMaxSteps;
};

struct ExploreOptions {
  std::uint64_t runs = 1000;
  /// The runs take consecutive seeds from this one.
  std::uint64_t first_seed = 0;
  /// For each run.
  std::uint64_t max_steps = kDefaultMaxSteps;
};

struct FailedRun {
  std::uint64_t seed = 0;
  /// What `simulate` throws with that seed.
  std::exception_ptr exception;
};

std::ostream& operator<<(std::ostream& out, const FailedRun& run);

namespace detail {

using StartProgram = std::function<AnyFuture(const Executor&)>;

/// Gives the program's task, which has succeeded, or throws.
[[nodiscard]] AnyFuture simulate(const StartProgram& start, SimulateOptions options);

[[nodiscard]] std::optional<FailedRun> explore(const StartProgram& start, ExploreOptions options);

}  // namespace detail

/// `run`, on the calling thread, with virtual time and a seeded choice of what runs next among all
/// that a pool could run. One seed gives one run, provided that the program itself reads no real
/// clock and no other randomness.
///
/// Throws: what the program throws; else the first exception that reaches the executor's default
/// handler; DeadlockError; StepLimitError; std::logic_error if the program depends on another
/// thread, or if this thread is running an executor.
template <class A>
auto simulate(A&& make_coro, SimulateOptions options = {}) {
  const auto start = [&make_coro](const Executor& executor) -> AnyFuture {
    return executor.create_task(std::forward<A>(make_coro));
  };
  using Value = detail::ValueOf<detail::Owned<A>>;
  return Future<Value>(detail::simulate(start, options).into_state()).get();
}

/// Simulates `make_coro()` with one seed after another, and gives the first run that throws.
/// Each run must begin with fresh state, so let the coroutine own it.
///
/// Throws: std::logic_error if this thread is running an executor.
template <class F>
[[nodiscard("it gives the run that failed")]] std::optional<FailedRun> explore(
    const F& make_coro, ExploreOptions options = {}) {
  static_assert(std::is_invocable_v<const F&>,
                "weft: explore needs a callable that makes a new Coro for each run");
  const auto start = [&make_coro](const Executor& executor) -> AnyFuture {
    return executor.create_task([&make_coro] { return make_coro(); });
  };
  return detail::explore(start, options);
}

}  // namespace weft
