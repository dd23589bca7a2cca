#pragma once

#include <sys/epoll.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <weft/descriptor.hpp>
#include <weft/detail/sched/ref.hpp>
#include <weft/time.hpp>

namespace weft::detail {

/// Where a scheduler's idle threads sleep: one epoll set with a bell, an alarm and any I/O.
/// Several threads may wait at once, and the kernel wakes one of them for each event.
class Poller : public Pinned {
 public:
  /// Receives the events of the descriptors that it adds to `descriptor()`, on any waiting thread.
  /// It runs no user code, since it may be called in the middle of a task.
  struct Client {
    virtual ~Client() = default;
    virtual void handle(std::span<const epoll_event> events) noexcept = 0;
  };

  /// A client's `epoll_data::u64` values are below this.
  static constexpr std::uint64_t kFirstReservedToken = ~std::uint64_t{1};

  /// What ended a wait.
  struct Events {
    bool bell = false;
    bool alarm = false;
    std::size_t io_count = 0;
    std::array<epoll_event, 128> io;
  };

  Poller();

  /// Rings that nobody has heard yet count as one.
  void ring() noexcept;

  /// Replaces the alarm's time, which is on the steady clock.
  void set_alarm(TimePoint when) noexcept;

  void wait(Events& events) noexcept { collect(events, -1); }
  void poll(Events& events) noexcept { collect(events, 0); }
  void wait_at_most(Events& events, std::chrono::microseconds limit) noexcept;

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
      client_.store(owned_client_.get());
    }
    return static_cast<Reactor&>(*client_.load());
  }

 private:
  void collect(Events& events, int timeout_ms) noexcept;

  Descriptor epoll_;
  Descriptor bell_;
  Descriptor alarm_;
  std::atomic<Client*> client_{nullptr};
  std::mutex client_mutex_;
  std::unique_ptr<Client> owned_client_;
};

}  // namespace weft::detail
