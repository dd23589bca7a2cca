#include <cstdio>
#include <cstdlib>
#include <weft/coro.hpp>
#include <weft/detail/sched/dispose.hpp>

namespace weft::detail {

// Its parameters may hold another unstarted coroutine, and so on without end.
void Frame::drop() noexcept {
  dispose(this, [](void* frame) noexcept { static_cast<Frame*>(frame)->handle().destroy(); });
}

void Frame::refuse_layout() noexcept {
  std::fputs(
      "weft: g++ 12 has miscompiled a coroutine that has co_await in the condition of an if, while "
      "or switch, and no local variable. Put the result in a variable first.\n",
      stderr);
  std::abort();
}

void refuse_empty_coro() {
  throw InvalidStateError("weft: the Coro is empty: it has been awaited or moved from");
}

}  // namespace weft::detail
