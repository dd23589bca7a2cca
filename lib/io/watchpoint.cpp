#include "io/watchpoint.hpp"

#include <sys/epoll.h>

#include <cerrno>
#include <system_error>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {
namespace {

constexpr std::uint32_t kTrouble = EPOLLERR | EPOLLHUP;
constexpr std::uint32_t kUnusualInput = EPOLLRDHUP | EPOLLPRI;

[[noreturn]] void refuse_to_watch(int error, int descriptor) {
  throw std::system_error(error, std::generic_category(),
                          "weft: cannot wait for descriptor " + std::to_string(descriptor));
}

}  // namespace

/// Wakes tasks when it is destroyed, which must be after the lock is released: a wake may call a
/// loop's hook.
class Watchpoint::Woken : public Pinned {
 public:
  ~Woken() {
    while (first_ != nullptr) std::exchange(first_, first_->newer_)->task_->wake();
  }

  void add(ReadyWait& wait) noexcept {
    wait.newer_ = nullptr;
    *std::exchange(end_, &wait.newer_) = &wait;
  }

 private:
  ReadyWait* first_ = nullptr;
  ReadyWait** end_ = &first_;
};

void Watchpoint::attach(Direction direction) {
  const std::lock_guard guard(mutex_);
  if (!attached()) eventful_.store(false, kRelaxed);
  side(direction).attached = true;
  side(direction).edge = false;
  if (const int error = arm()) {
    side(direction).attached = false;
    refuse_to_watch(error, descriptor_);
  }
}

void Watchpoint::detach(Direction direction) noexcept {
  Woken woken;
  const std::lock_guard guard(mutex_);
  side(direction).attached = false;
  if (attached()) return;
  // Closing alone would leave it in the set for as long as a duplicate is open anywhere.
  ++arming_;
  epoll_ctl(epoll_, EPOLL_CTL_DEL, descriptor_, nullptr);
  rearm_or_wake(woken);
}

void Watchpoint::nudge(Direction direction) noexcept {
  Woken woken;
  const std::lock_guard guard(mutex_);
  take_waiters(direction, woken);
}

bool Watchpoint::add(ReadyWait& wait) {
  const std::lock_guard guard(mutex_);
  if (wait.wanted_.attached != nullptr) {
    if (std::exchange(side(wait.wanted_.direction).edge, false)) return false;
    link(wait);
    return true;
  }
  link(wait);
  const int error = arm();
  if (error == 0) return true;
  unlink(wait);
  // EPERM is how epoll refuses a file that never blocks.
  if (error != EPERM) refuse_to_watch(error, descriptor_);
  return false;
}

bool Watchpoint::remove(ReadyWait& wait) noexcept {
  const std::lock_guard guard(mutex_);
  if (wait.older_ == nullptr) return false;
  unlink(wait);
  return true;
}

bool Watchpoint::lists(const ReadyWait& wait) noexcept {
  const std::lock_guard guard(mutex_);
  return wait.older_ != nullptr;
}

void Watchpoint::handle(std::uint64_t token, std::uint32_t events) noexcept {
  Woken woken;
  const std::lock_guard guard(mutex_);
  if (static_cast<std::uint32_t>(token) != arming_) return;
  if ((events & (kTrouble | kUnusualInput)) != 0) eventful_.store(true, kRelaxed);
  if ((events & (EPOLLIN | kTrouble)) != 0) take_waiters(Direction::kRead, woken);
  if ((events & (EPOLLOUT | kTrouble)) != 0) take_waiters(Direction::kWrite, woken);
  if (!attached()) rearm_or_wake(woken);
}

int Watchpoint::arm() noexcept {
  const auto wanted = [](const Side& one) { return one.attached || one.oldest != nullptr; };
  epoll_event event{.events = attached() ? EPOLLET | kUnusualInput : EPOLLONESHOT,
                    .data = {.u64 = static_cast<std::uint64_t>(descriptor_) << 32 | (arming_ + 1)}};
  if (wanted(side(Direction::kRead))) event.events |= EPOLLIN;
  if (wanted(side(Direction::kWrite))) event.events |= EPOLLOUT;
  if (epoll_ctl(epoll_, EPOLL_CTL_MOD, descriptor_, &event) != 0 &&
      (errno != ENOENT || epoll_ctl(epoll_, EPOLL_CTL_ADD, descriptor_, &event) != 0)) {
    return errno;
  }
  ++arming_;
  return 0;
}

void Watchpoint::rearm_or_wake(Woken& woken) noexcept {
  if (!awaited() || arm() == 0) return;
  // Their next use of the descriptor tells them what is wrong with it.
  take_waiters(Direction::kRead, woken);
  take_waiters(Direction::kWrite, woken);
}

void Watchpoint::link(ReadyWait& wait) noexcept {
  ReadyWait*& oldest = side(wait.wanted_.direction).oldest;
  if (oldest == nullptr) oldest = wait.older_ = &wait;
  wait.newer_ = oldest;
  wait.older_ = oldest->older_;
  wait.older_->newer_ = &wait;
  oldest->older_ = &wait;
}

void Watchpoint::unlink(ReadyWait& wait) noexcept {
  ReadyWait*& oldest = side(wait.wanted_.direction).oldest;
  if (oldest == &wait) oldest = wait.newer_ != &wait ? wait.newer_ : nullptr;
  wait.older_->newer_ = wait.newer_;
  wait.newer_->older_ = wait.older_;
  wait.older_ = nullptr;
}

void Watchpoint::take_waiters(Direction direction, Woken& woken) noexcept {
  Side& ready = side(direction);
  ready.edge = true;
  while (ReadyWait* const wait = ready.oldest) {
    if (wait->wanted_.attached != nullptr) ready.edge = false;
    unlink(*wait);
    woken.add(*wait);
  }
}

}  // namespace weft::detail
