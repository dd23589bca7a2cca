#pragma once

// Makes memory and threads run out, and counts what weft holds.

#include <cstdint>

namespace weft::test {

/// For its lifetime, every allocation of this thread fails after the first `granted`.
class MemoryShortage {
 public:
  explicit MemoryShortage(int granted) noexcept;
  MemoryShortage(const MemoryShortage&) = delete;
  MemoryShortage& operator=(const MemoryShortage&) = delete;
  ~MemoryShortage();
};

/// After `granted` more threads, this thread's next attempt to make one fails.
void refuse_thread_after(int granted) noexcept;

/// The frames, futures, callbacks and timers in existence, and the blocks cached for them.
[[nodiscard]] std::int64_t blocks_in_use() noexcept;

}  // namespace weft::test
