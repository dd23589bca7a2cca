#pragma once

#include <weft/detail/sched/observer.hpp>
#include <weft/detail/task/future_state.hpp>

namespace weft::detail {

inline constexpr auto kDeliver = [](Listener& listener) noexcept {
  if (listener.scheduler != nullptr) {
    observe_wake(listener);
    listener.scheduler->post(listener);
  } else {
    static_cast<Watcher&>(listener).notify();
  }
};

template <class Deliver>
[[gnu::always_inline]] inline void FutureState::publish_through(Deliver deliver) noexcept {
  if (slot_->failure.is_error() && thread_state.scheduler != nullptr) [[unlikely]] {
    reporter_ = thread_state.scheduler->share();
  }
  listeners_.complete(deliver, [this] { return Ref<FutureState>::share(this); });
}

}  // namespace weft::detail
