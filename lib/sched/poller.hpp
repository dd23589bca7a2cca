#pragma once

#include <sys/epoll.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <weft/descriptor.hpp>
#include <weft/detail/sched/ref.hpp>
#include <weft/time.hpp>

#include "sched/bell.hpp"

namespace weft::detail {

/// Where a scheduler's idle threads sleep: one epoll set with a bell, an alarm and any I/O.
/// Several threads may wait at once, and the kernel wakes one of them for each event. Until there
/// is an alarm or I/O, they wait for a plain `Bell` instead.
class Poller : public Pinned {
 public:
  /// Receives the events of the descriptors that it adds to `io_set()`, on any waiting thread.
  /// It runs no user code, since it may be called in the middle of a task.
  struct Client {
    virtual ~Client() = default;
    virtual void handle(std::span<const epoll_event> events) noexcept = 0;
  };

  /// A client's `epoll_data::u64` values are below this.
  static constexpr std::uint64_t kFirstReservedToken = ~std::uint64_t{2};

  /// What ended a wait.
  struct Events {
    [[nodiscard]] bool any() const noexcept { return bell || alarm || io_count > 0; }

    bool bell = false;
    bool alarm = false;
    std::size_t io_count = 0;
    std::array<epoll_event, 128> io;
  };

  /// If `mutable_io`, I/O has an epoll set of its own inside the main one, and `mute` works.
  explicit Poller(bool mutable_io = false);

  /// Stirs up to `threads` waiters. Rings that nobody has heard yet count as one.
  void ring(int threads = 1) noexcept;

  /// From now on, each ring shows in the epoll set.
  void use_epoll() noexcept;

  /// Replaces the alarm's time, which is on the steady clock.
  void set_alarm(TimePoint when) noexcept;

  /// `limit` is on the steady clock. It may return sooner, with no event.
  void wait(Events& events, TimePoint limit = kNever) noexcept;
  void poll(Events& events) noexcept { collect(events, 0); }

  /// Looks for I/O alone, muted or not.
  void poll_io(Events& events) noexcept;

  /// While muted, I/O wakes nobody, and only `poll_io` finds it. Sequentially consistent.
  void mute(bool on) noexcept {
    if (muted() != on) change_muting(on);
  }
  [[nodiscard]] bool muted() const noexcept { return muted_.load(); }

  /// Changes with each `poll_io` while muted.
  [[nodiscard]] unsigned muted_polls() const noexcept {
    return muted_polls_.load(std::memory_order_relaxed);
  }

  [[nodiscard]] int io_set() const noexcept { return io_ ? io_.get() : epoll_.get(); }

  /// Gives the I/O among `events` to the client.
  void dispatch(const Events& events) noexcept;

  [[nodiscard]] int descriptor() const noexcept { return epoll_.get(); }
  [[nodiscard]] bool has_client() const noexcept { return client_.load() != nullptr; }

  /// The one client, which is made from this poller on first use.
  template <class Reactor>
  [[nodiscard]] Reactor& client() {
    if (!has_client()) {
      const std::lock_guard guard(client_mutex_);
      if (!owned_client_) owned_client_ = std::make_unique<Reactor>(*this);
      use_epoll();
      client_.store(owned_client_.get());
    }
    return static_cast<Reactor&>(*client_.load());
  }

 private:
  void collect(Events& events, int timeout_ms) noexcept;
  void change_muting(bool on) noexcept;
  void watch_io(bool on) noexcept;

  Bell plain_bell_;
  Descriptor epoll_;
  Descriptor io_;
  Descriptor bell_;
  Descriptor alarm_;
  std::atomic<Client*> client_{nullptr};
  std::mutex muting_mutex_;
  std::atomic<bool> muted_{false};
  std::atomic<unsigned> muted_polls_{0};
  std::mutex client_mutex_;
  std::unique_ptr<Client> owned_client_;
};

}  // namespace weft::detail
