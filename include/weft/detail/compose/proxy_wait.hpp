#pragma once

#include <span>
#include <utility>
#include <weft/future.hpp>

namespace weft::detail {

/// Awaits a promise's future that is completed by other futures' callbacks, and tells a dump of
/// those, so that it can follow a deadlock through them.
template <class T>
class ProxyWait : public FutureOperation<T> {
 public:
  struct Description {
    using Operation = ProxyWait;

    AnyFuture* proxy;
    const char* what;
    /// Those that must all end first. They outlive the wait.
    std::span<const AnyFuture> behind;
  };

  explicit ProxyWait(Description wait)
      : FutureOperation<T>(std::move(*wait.proxy)), what_(wait.what), behind_(wait.behind) {}

  [[nodiscard]] Blocker blocker() const noexcept final {
    return {.what = what_, .object = this, .over = FutureWait::blocker().over};
  }

  void list_awaited(FutureList& awaited) const final {
    for (const AnyFuture& future : behind_) {
      awaited.push_back(Ref<FutureState>::share(&future.state()));
    }
  }

 private:
  const char* what_;
  std::span<const AnyFuture> behind_;
};

}  // namespace weft::detail
