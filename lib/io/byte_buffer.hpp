#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace weft::detail {

/// Bytes that have been read but not given out. It starts small, as most streams are mostly idle.
class ByteBuffer {
 public:
  [[nodiscard]] std::string_view bytes() const noexcept { return {data_.get() + begin_, size()}; }
  [[nodiscard]] std::size_t size() const noexcept { return end_ - begin_; }

  /// Space behind the bytes, never empty. `commit` says how much of it was filled.
  [[nodiscard]] std::span<char> room() {
    if (capacity_ - end_ < kSmallest / 2 || (filled_ && capacity_ < kLargestKept)) make_room();
    return {data_.get() + end_, capacity_ - end_};
  }

  void commit(std::size_t count) noexcept {
    end_ += count;
    filled_ = end_ == capacity_;
  }

  void drop(std::size_t count) noexcept {
    begin_ += count;
    if (begin_ != end_) return;
    begin_ = end_ = 0;
    if (capacity_ > kLargestKept) *this = {};
  }

  [[nodiscard]] std::string take(std::size_t most) {
    std::string taken(bytes().substr(0, most));
    drop(taken.size());
    return taken;
  }

 private:
  static constexpr std::size_t kSmallest = std::size_t{2} << 10;
  static constexpr std::size_t kLargestKept = std::size_t{128} << 10;

  /// Leaves at least half free, so that each byte is moved a constant number of times.
  void make_room() {
    const std::string_view kept = bytes();
    std::unique_ptr<char[]> old;
    if (kept.size() >= capacity_ / 2 || (filled_ && capacity_ < kLargestKept)) {
      const std::size_t larger = std::max(2 * capacity_, kSmallest);
      old = std::exchange(data_, std::make_unique_for_overwrite<char[]>(larger));
      capacity_ = larger;
    }
    std::ranges::copy(kept, data_.get());
    begin_ = 0;
    end_ = kept.size();
    filled_ = false;
  }

  std::unique_ptr<char[]> data_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool filled_ = false;  // The last read used all the room, so a larger one may pay.
};

}  // namespace weft::detail
