#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <weft/detail/compose/arrival.hpp>
#include <weft/detail/sched/spin_lock.hpp>
#include <weft/handle.hpp>
#include <weft/promise.hpp>
#include <weft/time.hpp>

namespace weft::detail {

/// Futures in the order in which they finish: the queue behind `as_completed`, `race` and `map`.
/// Its callbacks do not keep it alive.
///
/// Any task may call `next`. The rest is for one owner.
class Arrivals : public std::enable_shared_from_this<Arrivals>, public Pinned {
 public:
  ~Arrivals();

  /// Watches the future that `start()` gives, unless it is empty. Even if this throws, whatever has
  /// been started is known to `cancel_rest` and `wind_down`.
  template <class Start>
  bool watch(std::size_t position, Start start) {
    Entries entry(1);
    entry.front().arrival = {start(), position};
    return entry.front().arrival.future && admit(entry);
  }

  /// After the last `watch`: those that are pending after `delay` arrive as `TimeoutError`s.
  void expire_after(Delay delay);

  /// Cancellation: loses no arrival.
  Coro<Arrival> next();

  /// Cancels all that `next` has not given, once.
  void cancel_rest() noexcept;

  /// Cancels and awaits all that `next` has not given, and then ends with `cause`. Make it before
  /// the first `watch`, and it cannot fail for lack of memory. Their errors go to the exception
  /// handler, unless they are `tolerated`.
  ///
  /// Cancellation: is raised at the end or, if `cause` is an error, at the next suspension.
  Coro<> wind_down(const Failure& cause, bool tolerated);

 private:
  class Turn;
  struct Entry {
    Arrival arrival;
    CallbackId callback;
  };
  using Entries = std::list<Entry, CachedAllocator<Entry>>;

  bool admit(Entries& entry);
  void on_done(Entries::iterator entry) noexcept;
  void expire() noexcept;
  void wake_reader() noexcept;
  void unsubscribe() noexcept;

  SpinLock lock_;        // For all below.
  bool closed_ = false;  // From then on no callback touches `pending_`.
  bool expires_ = false;
  std::size_t timeouts_ = 0;
  Entries pending_;
  Entries arrived_;
  std::list<Promise<>, CachedAllocator<Promise<>>> readers_;
  Handle timer_;
};

}  // namespace weft::detail
