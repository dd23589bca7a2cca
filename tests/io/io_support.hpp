#pragma once

#include <sys/socket.h>

#include <array>
#include <filesystem>
#include <iterator>
#include <system_error>
#include <utility>
#include <weft/weft.hpp>

#include "support/executors.hpp"

namespace weft::test {

inline std::ptrdiff_t entries_in(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

/// A loop opens its own descriptors on first use, so this counts them from the start.
inline std::ptrdiff_t open_descriptors() {
  if (detail::thread_state.scheduler != nullptr) {
    static_cast<void>(&detail::thread_state.scheduler->poller());
  }
  return entries_in("/proc/self/fd");
}

inline std::pair<Descriptor, Descriptor> raw_sockets(int type = SOCK_STREAM) {
  std::array<int, 2> ends{-1, -1};
  EXPECT_EQ(socketpair(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()), 0);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

inline void put_byte(const Descriptor& socket) { EXPECT_EQ(::write(socket.get(), "x", 1), 1); }

/// Starts a task, which has run up to its first wait when this returns.
template <class A>
auto started(A&& awaitable) {
  return create_task(std::forward<A>(awaitable), {.eager_start = true});
}

/// The code of the std::system_error that `action` throws; none if it throws nothing.
template <class Action>
std::error_code error_from(Action action) {
  try {
    action();
  } catch (const std::system_error& error) {
    return error.code();
  }
  return {};
}

template <class T>
std::error_code error_of(const Outcome<T>& outcome) {
  return error_from([&] { static_cast<void>(outcome.value()); });
}

}  // namespace weft::test
