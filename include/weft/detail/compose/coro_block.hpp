#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <ranges>
#include <utility>
#include <weft/coro.hpp>

namespace weft::detail {

[[noreturn]] void refuse_too_many_children();

/// The coroutines of a gather over a range, each bound to a slot, in one allocation.
template <class T>
class CoroBlock {
 public:
  using value_type = Coro<T>;

  /// Throws: std::length_error past what a Fork can count.
  explicit CoroBlock(std::size_t capacity)
      : capacity_(checked(capacity)), slots_(static_cast<Slot<T>*>(allocate(bytes()))) {}

  CoroBlock(CoroBlock&& other) noexcept
      : capacity_(other.capacity_),
        size_(other.size_),
        slots_(std::exchange(other.slots_, nullptr)),
        owns_coros_(other.owns_coros_) {}

  ~CoroBlock() {
    if (slots_ == nullptr) return;
    if (owns_coros_) std::destroy(begin(), end());
    std::destroy_n(slots_, size_);
    deallocate(slots_, bytes());
  }

  /// Adds `make(element)` for the elements of `range`, as far as there is room.
  template <class Range, class Make>
  void fill(Range& range, Make make) {
    Slot<T>* const slots = slots_;
    Coro<T>* const coros = begin();
    const std::uint32_t capacity = capacity_;
    std::uint32_t size = 0;
    for (auto at = std::ranges::begin(range); size < capacity; ++at) {
      auto&& element = *at;
      Frame& frame = make(element).release();
      frame.slot = ::new (slots + size) Slot<T>;
      ::new (coros + size) Coro<T>(frame);
      size_ = ++size;
    }
  }

  [[nodiscard]] std::uint32_t size() const noexcept { return size_; }
  [[nodiscard]] Coro<T>* begin() const noexcept {
    return reinterpret_cast<Coro<T>*>(slots_ + capacity_);
  }
  [[nodiscard]] Coro<T>* end() const noexcept { return begin() + size_; }
  [[nodiscard]] Slot<T>* slots() const noexcept { return slots_; }

  /// The caller must run or drop each frame.
  [[nodiscard]] Frame* const* release_frames() noexcept {
    static_assert(std::is_standard_layout_v<Coro<T>> && sizeof(Coro<T>) == sizeof(Frame*));
    owns_coros_ = false;
    return reinterpret_cast<Frame* const*>(begin());
  }

 private:
  static std::uint32_t checked(std::size_t count) {
    if (count > std::numeric_limits<std::int32_t>::max()) refuse_too_many_children();
    return static_cast<std::uint32_t>(count);
  }

  /// Whole cache lines, which also aligns the block.
  [[nodiscard]] std::size_t bytes() const noexcept {
    return (capacity_ * (sizeof(Slot<T>) + sizeof(Coro<T>)) | (kCacheLine - 1)) + 1;
  }

  std::uint32_t capacity_;
  std::uint32_t size_ = 0;
  Slot<T>* slots_;
  bool owns_coros_ = true;
};

}  // namespace weft::detail
