#pragma once

#include <utility>
#include <weft/detail/task/callback.hpp>

namespace weft {

/// A callback that has been scheduled. Dropping the handle leaves it so.
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = default;
  Handle(Handle&&) noexcept = default;
  Handle& operator=(const Handle&) = default;
  Handle& operator=(Handle&&) noexcept = default;

  // Most handles are dropped on the spot, which on a loop needs no atomic operation.
  ~Handle() {
    const detail::SerialQueue* const loop = detail::thread_state.serial;
    if (callback_ && loop != nullptr && loop->ends_with(job_)) {
      callback_.leak()->release_while_queued_here();
    }
  }

  /// For weft's own layers: takes over a reference.
  template <class Kind>
  explicit Handle(Kind* callback) noexcept
      : callback_(detail::Ref<detail::Callback>::adopt(callback)), job_(callback) {}

  /// True if this call kept the callback from running; it is then destroyed at once.
  bool cancel() const noexcept { return callback_ && callback_->cancel(); }

  /// True if the callback will never run: it was cancelled, or its executor has shut down.
  [[nodiscard]] bool cancelled() const noexcept { return callback_ && callback_->cancelled(); }

 private:
  detail::Ref<detail::Callback> callback_;
  const detail::Job* job_ = nullptr;  // The same object.
};

}  // namespace weft
