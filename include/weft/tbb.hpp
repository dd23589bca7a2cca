#pragma once

// Awaiting oneTBB's algorithms. Not part of weft.hpp.

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <type_traits>
#include <utility>
#include <weft/coro.hpp>
#include <weft/detail/io/offload.hpp>
#include <weft/moved.hpp>
#include <weft/processors.hpp>

namespace weft {
namespace detail {

/// The way of `to_tbb`.
class ArenaCall : public Offload {
 public:
  using Setting = tbb::task_arena*;

  template <class F>
  decltype(auto) invoke(F& function) {
    return function();
  }

 protected:
  explicit ArenaCall(tbb::task_arena* arena) : arena_(*arena) {}
  ~ArenaCall() = default;

 private:
  void hand_over() final {
    arena_.enqueue([this] {
      // Algorithms that start inside a task of this group are cancelled with it.
      tbb::task_group{group_}.run_and_wait([this] { run(); });
      complete();
    });
  }

  bool interrupt(const Failure& /*reason*/) noexcept final {
    spoil();
    group_.cancel_group_execution();
    return false;
  }

  tbb::task_arena& arena_;
  tbb::task_group_context group_{tbb::task_group_context::isolated};
};

/// No slot is kept for a caller, as none joins in. oneTBB counts on one all the same, and warns if
/// asked for a worker on every processor. Never destroyed, as it may be in use at exit.
inline tbb::task_arena& shared_arena() {
  static auto* const arena = new tbb::task_arena(
      std::clamp(tbb::info::default_concurrency() - 1, 1, static_cast<int>(available_processors())),
      0);
  return *arena;
}

}  // namespace detail

/// Runs `function` on the threads of `arena`, in a copy of the current context, and gives its value
/// or throws. The worker stays free meanwhile. The function may borrow the caller's locals.
///
/// Cancellation: cancels the oneTBB algorithms that the function calls, which then return early,
/// and waits for it. The cancel then replaces its result, as for `to_thread`.
template <class F>
auto to_tbb(tbb::task_arena& arena, F&& function) {
  static_assert(std::is_invocable_v<detail::Taken<F>&>,
                "weft: to_tbb needs a function that takes nothing");
  return detail::Offloaded<detail::ArenaCall, detail::Taken<F>>(
      &arena, detail::take_callable(std::forward<F>(function)));
}

/// The same in one arena for the whole process, of at most `available_processors()` slots.
///
/// Cancellation: as above.
template <class F>
auto to_tbb(F&& function) {
  return to_tbb(detail::shared_arena(), std::forward<F>(function));
}

}  // namespace weft
