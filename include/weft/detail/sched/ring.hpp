#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <weft/detail/sched/atomic.hpp>
#include <weft/detail/sched/job.hpp>
#include <weft/detail/sched/memory.hpp>
#include <weft/detail/sched/ref.hpp>

namespace weft::detail {

/// A position in a queue. Positions only grow, and wrap; compare them with `distance`.
using Position = std::uint64_t;

[[nodiscard]] constexpr std::int64_t distance(Position from, Position to) noexcept {
  return static_cast<std::int64_t>(to - from);
}

/// The storage and the two ends of a queue that one thread fills and others steal from.
///
/// Jobs lie in [head, tail). Only the owner writes slots and `tail_`. Whoever advances `head_`
/// past a job owns that job. The storage doubles when full; old buffers stay until the end,
/// because a thief may still be reading one.
class Ring : public Pinned {
 public:
  explicit Ring(std::size_t capacity = 256, Position start = 0)
      : head_(start), tail_(start), full_at_(start + capacity) {
    install(Buffer::make(allocate(Buffer::bytes(capacity)), capacity, nullptr));
  }

  ~Ring() {
    for (Buffer* buffer = buffer_.load(kRelaxed); buffer != nullptr;) {
      Buffer* const older = buffer->older;
      std::destroy_n(buffer->slots(), buffer->mask + 1);
      deallocate(buffer, Buffer::bytes(buffer->mask + 1));
      buffer = older;
    }
  }

  /// Owner only.
  void push(Job& job) noexcept {
    const Position tail = tail_.load(kRelaxed);
    if (tail == full_at_) [[unlikely]] {
      make_room();
    }
    slots_[tail & mask_].store(&job, kRelaxed);
    tail_.store(tail + 1, kRelease);  // Pairs with a thief's load of `tail_`.
  }

  // For any but the owner, these are hints.
  [[nodiscard]] Position head() const noexcept { return head_.load(kRelaxed); }
  [[nodiscard]] Position tail() const noexcept { return tail_.load(kRelaxed); }
  [[nodiscard]] std::int64_t size() const noexcept { return distance(head(), tail()); }
  [[nodiscard]] bool empty() const noexcept { return size() <= 0; }

 protected:
  [[nodiscard]] Job* owner_reads(Position at) const noexcept {
    return slots_[at & mask_].load(kRelaxed);
  }

  /// The value counts only if the thief then succeeds in moving `head_` past `at`.
  [[nodiscard]] Job* thief_reads(Position at) const noexcept {
    Buffer* const buffer = buffer_.load(kAcquire);  // Pairs with the store in install().
    return buffer->slots()[at & buffer->mask].load(kRelaxed);
  }

  Atomic<Position> head_;
  Atomic<Position> tail_;

 private:
  using Slot = Atomic<Job*>;

  struct Buffer {
    static std::size_t bytes(std::size_t slots) { return sizeof(Buffer) + slots * sizeof(Slot); }
    static Buffer* make(void* memory, std::size_t capacity, Buffer* older) noexcept {
      auto* const buffer = ::new (memory) Buffer{older, capacity - 1};
      std::uninitialized_value_construct_n(buffer->slots(), capacity);
      return buffer;
    }
    Slot* slots() noexcept { return reinterpret_cast<Slot*>(this + 1); }

    Buffer* older;
    std::size_t mask;
  };

  void install(Buffer* buffer) noexcept {
    slots_ = buffer->slots();
    mask_ = buffer->mask;
    buffer_.store(buffer, kRelease);
  }

  [[gnu::noinline]] void make_room() noexcept {
    // Acquire: a thief has read a slot before the owner reuses it.
    const Position head = head_.load(kAcquire);
    const Position tail = tail_.load(kRelaxed);
    if (tail - head > mask_) {
      const std::size_t capacity = 2 * (mask_ + 1);
      Buffer* const larger = Buffer::make(allocate_essential(Buffer::bytes(capacity)), capacity,
                                          buffer_.load(kRelaxed));
      for (Position at = head; at != tail; ++at) {
        larger->slots()[at & larger->mask].store(owner_reads(at), kRelaxed);
      }
      install(larger);
    }
    full_at_ = head + mask_ + 1;
  }

  Position full_at_;
  Slot* slots_ = nullptr;
  std::size_t mask_ = 0;
  Atomic<Buffer*> buffer_{nullptr};
};

}  // namespace weft::detail
