#pragma once

#include <utility>
#include <weft/detail/task/callback.hpp>

namespace weft {

/// A callback that has been scheduled. Dropping the handle leaves it so.
class Handle {
 public:
  Handle() = default;
  explicit Handle(detail::Ref<detail::Callback> callback) noexcept
      : callback_(std::move(callback)) {}

  /// True if this call kept the callback from running; it is then destroyed at once.
  bool cancel() const noexcept { return callback_ && callback_->cancel(); }

  /// True if the callback will never run: it was cancelled, or its executor has shut down.
  [[nodiscard]] bool cancelled() const noexcept { return callback_ && callback_->cancelled(); }

 private:
  detail::Ref<detail::Callback> callback_;
};

}  // namespace weft
