#include <mutex>
#include <weft/timeout.hpp>

namespace weft {
namespace {

[[noreturn]] void refuse_expired() {
  throw InvalidStateError("weft: the timeout has already expired");
}

}  // namespace

/// One deadline of a Timeout. It is on the heap because it may sit in a ready queue when the block
/// ends. Its lock makes expiring and cancelling the task one step, as seen by the leaving task.
class Timeout::Expiry final : public detail::Timer, public detail::Cached {
 public:
  explicit Expiry(Timeout& owner) noexcept : Timer(&expire, Kind::kBrief), owner_(&owner) {}

  /// After this, the owner has either expired or never will by this deadline.
  void withdraw() noexcept {
    if (disarm()) {
      delete this;
    } else {
      let_go(false);
    }
  }

 private:
  static void expire(Job& job, detail::Fate fate) noexcept {
    static_cast<Expiry&>(job).let_go(fate == detail::Fate::kRun);
  }

  /// The timer and the owner each call this once.
  void let_go(bool expires) noexcept {
    lock_.lock();
    Timeout* const owner = std::exchange(owner_, nullptr);
    if (owner != nullptr && expires) {
      owner->expired_.store(true, detail::kRelease);
      owner->cancel_.request();
    }
    lock_.unlock();
    if (owner == nullptr) delete this;
  }

  detail::SpinLock lock_;
  Timeout* owner_;
};

Timeout::Timeout(Delay delay) {
  if (delay.endless()) return;
  const TimePoint now = cancel_.task().scheduler->now();
  schedule(*new Expiry(*this), delay.after(now), now);
}

Timeout::Timeout(std::optional<TimePoint> when) { reschedule(when); }

Timeout::~Timeout() {
  if (!left_) static_cast<void>(leave({}));  // The body could not be started.
}

std::optional<TimePoint> Timeout::when() const noexcept {
  const std::lock_guard guard(lock_);
  return when_ != kNever ? std::optional(when_) : std::nullopt;
}

void Timeout::reschedule(std::optional<TimePoint> when) {
  // Also before the lock, which the expiry holds while its cancel runs a stop callback.
  if (expired()) refuse_expired();
  auto expiry = when ? std::make_unique<Expiry>(*this) : nullptr;
  const std::lock_guard guard(lock_);
  withdraw();
  if (expired()) refuse_expired();
  when_ = kNever;
  if (when) schedule(*expiry.release(), *when, cancel_.task().scheduler->now());
}

void Timeout::schedule(Expiry& expiry, TimePoint when, TimePoint now) noexcept {
  detail::Scheduler& executor = *cancel_.task().scheduler;
  expiry_ = &expiry;
  expiry.deadline = when_ = when;
  when <= now ? executor.post(expiry) : executor.arm(expiry);
}

void Timeout::withdraw() noexcept {
  if (expiry_ != nullptr) std::exchange(expiry_, nullptr)->withdraw();
}

detail::Failure Timeout::leave(const detail::Failure& of_body) noexcept {
  withdraw();
  left_ = true;
  if (expired() && cancel_.withdraw() && of_body.is_cancellation()) {
    return detail::Failure::of(TimeoutError());
  }
  return of_body;
}

}  // namespace weft
