#include "sched/poller.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <algorithm>

#include "sched/system_call.hpp"

namespace weft::detail {
namespace {

constexpr std::uint64_t kBellToken = Poller::kFirstReservedToken;
constexpr std::uint64_t kAlarmToken = Poller::kFirstReservedToken + 1;
constexpr std::uint64_t kIoSetToken = Poller::kFirstReservedToken + 2;

/// Edge-triggered: each write or expiry is one event, so neither descriptor is ever read.
void watch_edges(const Descriptor& epoll, const Descriptor& source, std::uint64_t token) {
  epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.u64 = token}};
  checked(epoll_ctl(epoll.get(), EPOLL_CTL_ADD, source.get(), &event), "epoll_ctl");
}

}  // namespace

Poller::Poller(bool mutable_io)
    : epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1")),
      bell_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")),
      alarm_(checked(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create")) {
  watch_edges(epoll_, bell_, kBellToken);
  watch_edges(epoll_, alarm_, kAlarmToken);
  if (!mutable_io) return;
  io_ = Descriptor(checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1"));
  watch_edges(epoll_, io_, kIoSetToken);
}

void Poller::change_muting(bool on) noexcept {
  const std::lock_guard guard(muting_mutex_);
  if (muted_.exchange(on) != on) watch_io(!on);
}

/// Turning it on is an edge if any I/O is waiting.
void Poller::watch_io(bool on) noexcept {
  epoll_event event{.events = on ? EPOLLIN | EPOLLET : EPOLLET, .data = {.u64 = kIoSetToken}};
  epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, io_.get(), &event);
}

void Poller::poll_io(Events& events) noexcept {
  const int capacity = static_cast<int>(events.io.size());
  events.io_count = std::max(epoll_wait(io_set(), events.io.data(), capacity, 0), 0);
  if (muted()) {
    muted_polls_.store(muted_polls() + 1, std::memory_order_relaxed);
  } else if (io_ && events.io_count == events.io.size()) {
    const std::lock_guard guard(muting_mutex_);
    watch_io(!muted());  // For what did not fit.
  }
}

void Poller::ring(int threads) noexcept {
  if (plain_bell_.ring(threads)) return;
  for (; threads > 0; --threads) eventfd_write(bell_.get(), 1);
}

void Poller::use_epoll() noexcept {
  if (plain_bell_.retire()) ring();
}

void Poller::wait(Events& events, TimePoint limit) noexcept {
  const Bell::Heard heard = plain_bell_.wait(limit);
  events.bell |= heard == Bell::Heard::kRing;
  if (heard != Bell::Heard::kRetirement) return;
  if (limit == kNever) return collect(events, -1);
  // epoll_wait counts in milliseconds, but with ppoll an event wakes every waiter.
  const auto left = std::max(limit - TimePoint::clock::now(), {});
  if (left >= std::chrono::milliseconds(1)) {
    return collect(events,
                   static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count()));
  }
  pollfd any_event{.fd = epoll_.get(), .events = POLLIN, .revents = 0};
  const timespec timeout = to_timespec(left);
  if (ppoll(&any_event, 1, &timeout, nullptr) > 0) poll(events);
}

void Poller::set_alarm(TimePoint when) noexcept {
  use_epoll();
  itimerspec setting{};  // All zero turns the alarm off.
  if (when != kNever) {
    setting.it_value = to_timespec(std::max(when.time_since_epoch(), TimePoint::duration{1}));
  }
  timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

void Poller::collect(Events& events, int timeout_ms) noexcept {
  const int capacity = static_cast<int>(events.io.size());
  const int count = epoll_wait(epoll_.get(), events.io.data(), capacity, timeout_ms);
  bool io_set_is_ready = false;
  for (const epoll_event& event : std::span(events.io.data(), std::max(count, 0))) {
    if (event.data.u64 == kBellToken) {
      events.bell = true;
    } else if (event.data.u64 == kAlarmToken) {
      events.alarm = true;
    } else if (event.data.u64 == kIoSetToken) {
      io_set_is_ready = true;
    } else {
      events.io[events.io_count++] = event;
    }
  }
  if (io_set_is_ready) poll_io(events);
}

void Poller::dispatch(const Events& events) noexcept {
  if (events.io_count > 0) client_.load()->handle({events.io.data(), events.io_count});
}

}  // namespace weft::detail
