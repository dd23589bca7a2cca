#pragma once

#include <type_traits>
#include <utility>
#include <weft/copyable.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

/// The value of a published future that did not fail. `last_reader` says that the caller holds the
/// only reference and is about to drop it.
template <class T>
T read_value(FutureState& future, bool last_reader = false) {
  if constexpr (!std::is_void_v<T>) {
    auto& slot = static_cast<Slot<T>&>(future.slot());
    if constexpr (kCopyableResult<T>) {
      if (std::is_trivially_copyable_v<T> || !last_reader) return slot.value();
    } else {
      future.claim_value(last_reader);
    }
    return slot.take();
  }
}

/// Waits for a future, to which it forwards a cancel.
class FutureWait : public Wait {
 public:
  /// A task that awaits itself fails with std::logic_error: as in asyncio, on its next turn.
  bool start(Resumer next) {
    if (future_->published() && !should_cooperate()) return false;
    if (!kept_) kept_ = Ref<FutureState>::share(future_);
    return suspend(next);
  }

  Failure take_failure() noexcept {
    return failure ? take_interruption() : future_->retrieve_failure();
  }

  [[nodiscard]] FutureState* cancel_target() const noexcept override { return future_; }
  [[nodiscard]] Blocker blocker() const noexcept override {
    return {.what = "a future", .future = future_, .over = future_->done()};
  }

 protected:
  /// For a future whose handle lasts at least until `start` returns.
  explicit FutureWait(FutureState& future) noexcept : future_(&future) {}
  explicit FutureWait(Ref<FutureState> future) noexcept
      : future_(future.get()), kept_(std::move(future)) {}
  ~FutureWait() = default;

  /// For a wait that learns its future only in `start`.
  FutureWait() noexcept = default;
  void use_future(Ref<FutureState> future) noexcept {
    future_ = future.get();
    kept_ = std::move(future);
  }

  template <class T>
  T read() {
    return read_value<T>(*future_, kept_ && kept_->unique());
  }

 private:
  [[nodiscard]] bool enlist(TaskState& task) noexcept override;
  [[nodiscard]] Failure take_interruption() noexcept;

  FutureState* future_ = nullptr;
  Ref<FutureState> kept_;
};

/// `Handle` is a future or, as an rvalue, something that `into_state` starts.
template <class T>
class FutureOperation : public FutureWait {
 public:
  using Value = T;

  template <class Handle>
  explicit FutureOperation(const Handle& handle) : FutureWait(handle.state()) {
    static_assert(std::is_copy_constructible_v<Handle>,
                  "weft: this awaitable runs only once; write std::move");
  }

  template <class Handle>
    requires(!std::is_reference_v<Handle> && !std::is_const_v<Handle>)
  explicit FutureOperation(Handle&& handle)
      : FutureWait(std::forward<Handle>(handle).into_state()) {}

  T take_value() { return read<T>(); }
};

}  // namespace weft::detail
