#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>
#include <weft/detail/task/wait.hpp>

namespace weft::detail {

/// The values of the context variables that are set. It never changes while it is shared, so
/// copying a context is copying a pointer. The empty context is null.
class Bindings {
 public:
  using Key = std::uint64_t;
  using Value = std::shared_ptr<const void>;

  void retain() noexcept { refs_.increment(); }
  void release() noexcept;

  [[nodiscard]] static Key new_key() noexcept;

  /// Null if `key` is not set.
  [[nodiscard]] static const void* find(const Bindings* bindings, Key key) noexcept;

  /// Sets `key` in the current context, or unsets it if `value` is null. Gives the old value.
  static Value exchange(Key key, Value value);

 private:
  RefCount refs_;
  std::vector<std::pair<Key, Value>> entries_;  // Sorted.
};

/// The context of a thread outside any task or callback.
[[nodiscard]] Ref<Bindings>& thread_context() noexcept;

[[nodiscard]] inline Ref<Bindings>& current_context() noexcept {
  if (running.context == nullptr) [[unlikely]] {
    return thread_context();
  }
  return *running.context;
}

/// A child of a gather reads its parent's context until it has a task. This gives it one.
void stop_sharing_context() noexcept;

/// Makes `strand` and `context` the current ones, for a scope.
class RunningScope : public Pinned {
 public:
  RunningScope(Strand* strand, Ref<Bindings>* context, const FutureState* origin = nullptr) noexcept
      : strand_(std::exchange(running.strand, strand)),
        context_(std::exchange(running.context, context)),
        origin_(std::exchange(running.origin, origin)) {}
  ~RunningScope() {
    running.strand = strand_;
    running.context = context_;
    running.origin = origin_;
  }

 private:
  Strand* strand_;
  Ref<Bindings>* context_;
  const FutureState* origin_;
};

}  // namespace weft::detail
