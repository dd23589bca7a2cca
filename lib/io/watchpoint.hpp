#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <weft/detail/io/ready_wait.hpp>

namespace weft::detail {

/// What one epoll set knows of one descriptor number. It lives as long as the set, so a late event
/// always finds it.
///
/// 1. A bare descriptor may be closed and its number reused at any time between waits. So each
///    wait arms it anew, for one event.
/// 2. An owner that promises to `detach` before it closes has its descriptor armed once, for every
///    edge. An edge that no wait of the owner's is there to take is kept for the next.
/// 3. Each arming has a number, which its events carry. Events of an earlier one are dropped, since
///    they may be another file's. None is lost by that: arming reports whatever is ready already.
class alignas(kCacheLine) Watchpoint : public Pinned {
 public:
  Watchpoint(int epoll, int descriptor) noexcept : epoll_(epoll), descriptor_(descriptor) {}

  [[nodiscard]] static int descriptor_of(std::uint64_t token) noexcept {
    return static_cast<int>(token >> 32);
  }

  /// Rule 2, for one direction.
  ///
  /// Throws: std::system_error.
  void attach(Direction direction);
  void detach(Direction direction) noexcept;

  /// Ends the owner's present wait, or else its next.
  void nudge(Direction direction) noexcept;

  /// Whether an attached descriptor has reported more than plain data: an end, an error or urgent
  /// data. A short read then no longer shows that nothing is left.
  [[nodiscard]] bool eventful() const noexcept { return eventful_.load(kRelaxed); }

  /// False if there is no need to wait.
  ///
  /// Throws: std::system_error.
  [[nodiscard]] bool add(ReadyWait& wait);

  /// False if the wait has been taken off the list already.
  [[nodiscard]] bool remove(ReadyWait& wait) noexcept;

  [[nodiscard]] bool lists(const ReadyWait& wait) noexcept;
  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

  void handle(std::uint64_t token, std::uint32_t events) noexcept;

 private:
  struct Side {
    ReadyWait* oldest = nullptr;
    bool attached = false;
    bool edge = false;
  };
  class Woken;

  [[nodiscard]] Side& side(Direction direction) noexcept {
    return sides_[static_cast<std::size_t>(direction)];
  }
  [[nodiscard]] bool attached() const noexcept { return sides_[0].attached || sides_[1].attached; }
  [[nodiscard]] bool awaited() const noexcept {
    return sides_[0].oldest != nullptr || sides_[1].oldest != nullptr;
  }

  /// Asks for the events that are wanted now. Gives an errno value, or 0.
  [[nodiscard]] int arm() noexcept;
  void rearm_or_wake(Woken& woken) noexcept;
  void link(ReadyWait& wait) noexcept;
  void unlink(ReadyWait& wait) noexcept;
  void take_waiters(Direction direction, Woken& woken) noexcept;

  std::mutex mutex_;
  std::array<Side, 2> sides_;
  const int epoll_;
  const int descriptor_;
  std::uint32_t arming_ = 0;
  std::atomic<bool> eventful_{false};
};

}  // namespace weft::detail
