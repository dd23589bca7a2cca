#pragma once

#include <any>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>
#include <weft/as_completed.hpp>
#include <weft/condition.hpp>
#include <weft/executor.hpp>
#include <weft/lock.hpp>
#include <weft/semaphore.hpp>

#include "conformance/scenario.hpp"
#include "conformance/text.hpp"

namespace weft::conformance {

/// Thrown by the look-up of a name that is not bound. An op looks up before it does anything.
struct Unbound {};

/// What a name stands for.
struct Binding {
  std::optional<Fut> future = {};
  /// A task, a handle, or a `shared_ptr` to whatever cannot be copied.
  std::any object = {};
};

using Lockable = std::variant<Lock, Semaphore, BoundedSemaphore, Condition>;

struct Iterator {
  AsCompleted<AnyFuture> order;
  std::vector<Fut> futures;
};

/// The names and the trace of one run. Any thread may use it.
class Stage {
 public:
  /// `parallel` says that `executor` is a pool.
  Stage(const Executor& executor, std::chrono::nanoseconds tick, bool parallel)
      : executor_(executor), tick_(tick), parallel_(parallel) {}

  [[nodiscard]] const Executor& executor() const { return executor_; }
  [[nodiscard]] bool parallel() const { return parallel_; }
  [[nodiscard]] const Token& token() const { return token_; }
  [[nodiscard]] Delay delay(const Node& limit) const;

  void emit(const std::string& actor, const std::string& words);
  [[nodiscard]] std::string trace() const;

  void bind(const std::string& name, Binding binding);
  void bind_task(const std::string& name, const Task<int>& task);
  void unbind(const std::string& name);
  [[nodiscard]] std::map<std::string, Binding> bindings() const;

  [[nodiscard]] Binding find(const Node& name) const;
  [[nodiscard]] Fut future(const Node& name) const { return find(name).future.value(); }

  template <class T>
  [[nodiscard]] T get(const Node& name) const {
    return std::any_cast<T>(find(name).object);
  }

  template <class T>
  [[nodiscard]] std::shared_ptr<T> shared(const Node& name) const {
    return get<std::shared_ptr<T>>(name);
  }

  [[nodiscard]] const ContextVar<int>& variable(const std::string& name);

 private:
  const Executor executor_;
  const std::chrono::nanoseconds tick_;
  const bool parallel_;
  const TimePoint start_ = executor_.now();
  const Token token_ = std::make_shared<char>();

  mutable std::mutex mutex_;  // For all below.
  std::string trace_;
  std::map<std::string, Binding> names_;
  std::map<std::string, ContextVar<int>> variables_;
};

}  // namespace weft::conformance
