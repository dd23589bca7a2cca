#pragma once

#include <chrono>
#include <thread>

namespace weft::detail {

/// Stays awake until `found()`, for about as long as going to sleep and being woken would take.
/// A thread that has handed over one piece of work often has the next within that time.
template <class Found>
void linger(Found found) noexcept {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(20);
  do {
    std::this_thread::yield();  // The other thread may be waiting for this processor.
  } while (!found() && std::chrono::steady_clock::now() < end);
}

}  // namespace weft::detail
