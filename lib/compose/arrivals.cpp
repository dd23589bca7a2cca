#include "compose/arrivals.hpp"

#include <mutex>
#include <weft/executor.hpp>
#include <weft/propagate.hpp>
#include <weft/settle.hpp>
#include <weft/sleep.hpp>

namespace weft::detail {
namespace {

/// Waits for a future without reading or cancelling it. It fails only by the waiter's own cancel.
class Outlast final : public FutureWait {
 public:
  using Value = void;

  struct Description {
    using Operation = Outlast;
    FutureState* future;
  };

  explicit Outlast(Description wait) noexcept : FutureWait(*wait.future) {}
  Failure take_failure() noexcept { return std::move(failure); }
  [[nodiscard]] FutureState* cancel_target() const noexcept override { return nullptr; }
};

/// On a pool, a reader whose futures are always ready must still let others run, and be cancelled.
bool reader_should_pause() noexcept {
  return thread_state.serial == nullptr && (should_cooperate() || cancel_is_due(running.strand));
}

}  // namespace

/// A reader's wait. A dump can follow it while only one future is left that could end it.
class Arrivals::Turn final : public FutureOperation<void> {
 public:
  struct Description {
    using Operation = Turn;
    const Future<>* turn;
    Arrivals* arrivals;
  };

  explicit Turn(Description wait) : FutureOperation(*wait.turn), arrivals_(*wait.arrivals) {}

  [[nodiscard]] Blocker blocker() const noexcept override {
    return {.what = "the next result", .object = this, .over = FutureWait::blocker().over};
  }

  void list_awaited(FutureList& awaited) const override {
    const std::lock_guard guard(arrivals_.lock_);
    if (arrivals_.closed_ || arrivals_.expires_ || !arrivals_.arrived_.empty()) return;
    if (arrivals_.pending_.size() != 1) return;
    awaited.push_back(Ref<FutureState>::share(&arrivals_.pending_.front().arrival.future.state()));
  }

 private:
  Arrivals& arrivals_;
};

Arrivals::~Arrivals() {
  timer_.cancel();
  unsubscribe();
}

bool Arrivals::admit(Entries& entry) {
  const auto added = entry.begin();
  const AnyFuture future = added->arrival.future;
  std::unique_lock guard(lock_);
  pending_.splice(pending_.end(), entry);
  guard.unlock();
  // Nobody reads meanwhile, so the entry stays, whichever list it is in.
  added->callback = future.add_done_callback([weak = weak_from_this(), added] {
    if (const auto self = weak.lock()) self->on_done(added);
  });
  return true;
}

void Arrivals::on_done(Entries::iterator entry) noexcept {
  std::unique_lock guard(lock_);
  if (closed_) return;
  arrived_.splice(arrived_.end(), pending_, entry);
  const Handle needless = pending_.empty() ? std::move(timer_) : Handle();
  guard.unlock();
  wake_reader();
  needless.cancel();
}

void Arrivals::expire_after(Delay delay) {
  if (delay.endless()) return;
  Handle timer = current_executor().call_later(delay, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->expire();
  });
  std::unique_lock guard(lock_);
  expires_ = true;
  if (!pending_.empty()) std::swap(timer_, timer);
  guard.unlock();
  timer.cancel();
}

void Arrivals::expire() noexcept {
  std::unique_lock guard(lock_);
  closed_ = true;
  const std::size_t missed = timeouts_ = pending_.size();
  guard.unlock();
  unsubscribe();
  for (std::size_t i = 0; i < missed; ++i) wake_reader();
}

/// Or a long-lived future would grow with each watcher that gives up.
void Arrivals::unsubscribe() noexcept {
  for (const Entry& entry : pending_) entry.arrival.future.remove_done_callback(entry.callback);
}

void Arrivals::wake_reader() noexcept {
  for (bool woken = false; !woken;) {
    std::unique_lock guard(lock_);
    if (readers_.empty()) return;
    const Promise<> reader = std::move(readers_.front());
    readers_.pop_front();
    guard.unlock();
    woken = reader.set_result();
  }
}

Coro<Arrival> Arrivals::next() {
  if (reader_should_pause()) co_await propagate(yield_now());
  std::unique_lock guard(lock_);
  while (arrived_.empty() && timeouts_ == 0) {
    const Future<> turn = readers_.emplace_back().get_future();
    guard.unlock();
    const Outcome<> woken = co_await settle(Turn::Description{&turn, this});
    if (!woken.ok()) {
      guard.lock();
      const bool passes_turn_on = !turn.cancelled() && (!arrived_.empty() || timeouts_ != 0);
      guard.unlock();
      if (passes_turn_on) wake_reader();
      co_await fail(woken.failure());
    }
    guard.lock();
  }
  if (arrived_.empty()) {
    --timeouts_;
    guard.unlock();
    co_await fail(Failure::of(TimeoutError()));
  }
  Arrival arrival = std::move(arrived_.front().arrival);
  arrived_.pop_front();
  co_return arrival;
}

void Arrivals::cancel_rest() noexcept {
  std::unique_lock guard(lock_);
  if (std::exchange(closed_, true)) return;
  guard.unlock();
  unsubscribe();
  for (const Entry& entry : pending_) entry.arrival.future.state().cancel(Failure::cancellation());
}

Coro<> Arrivals::wind_down(const Failure& cause, bool tolerated) {
  cancel_rest();
  pending_.splice(pending_.begin(), arrived_);
  Failure cancel;
  for (; !pending_.empty(); pending_.pop_front()) {
    FutureState& future = pending_.front().arrival.future.state();
    const Outcome<> wait = co_await settle(Outlast::Description{&future});
    if (!cancel) cancel = wait.failure();
    if (tolerated && future.published()) static_cast<void>(future.retrieve_failure());
  }
  if (cancel && cause.is_error()) renew_cancel(running_task());
  const Failure& result = cause ? cause : cancel;
  co_await fail(result);
}

}  // namespace weft::detail
