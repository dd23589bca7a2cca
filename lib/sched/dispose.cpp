#include <utility>
#include <weft/detail/sched/dispose.hpp>
#include <weft/detail/sched/memory.hpp>

namespace weft::detail {
namespace {

struct Postponed : Cached {
  void* object;
  void (*destroy)(void*) noexcept;
  Postponed* next;
};

struct Disposal {
  unsigned depth;
  Postponed* backlog;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Disposal disposal{};

constexpr unsigned kDeepestDisposal = 32;

}  // namespace

void dispose(void* object, void (*destroy)(void*) noexcept) noexcept {
  if (disposal.depth == kDeepestDisposal) [[unlikely]] {
    disposal.backlog = new (Essential{}) Postponed{{}, object, destroy, disposal.backlog};
    return;
  }
  ++disposal.depth;
  destroy(object);
  while (disposal.backlog != nullptr && disposal.depth == 1) {
    Postponed* const postponed = std::exchange(disposal.backlog, disposal.backlog->next);
    postponed->destroy(postponed->object);
    delete postponed;
  }
  --disposal.depth;
}

}  // namespace weft::detail
