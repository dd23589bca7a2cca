#pragma once

#include <cstdint>
#include <exception>
#include <string_view>
#include <utility>

namespace weft::detail {

/// Nothing, an exception or a cancellation, in one word. A cancellation without a message owns no
/// memory, so it travels through any number of tasks without an allocation or a throw.
class Failure {
 public:
  constexpr Failure() noexcept = default;

  /// A `CancelledError` makes a cancellation; null makes no failure.
  explicit Failure(std::exception_ptr exception) noexcept;

  Failure(const Failure& other) noexcept : bits_(other.bits_) {
    if (owns_exception()) retain(bits_);
  }
  Failure(Failure&& other) noexcept : bits_(other.leak()) {}
  Failure& operator=(Failure other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Failure() {
    if (owns_exception()) [[unlikely]] {
      release(bits_);
    }
  }

  [[nodiscard]] static Failure cancellation() noexcept { return adopt(kCancellation); }
  [[nodiscard]] static Failure cancellation(std::string_view message);

  /// The exception that is being handled.
  [[nodiscard]] static Failure current() noexcept;
  void become_current() noexcept;

  template <class Error>
  [[nodiscard]] static Failure of(Error error) noexcept {
    return Failure(std::make_exception_ptr(std::move(error)));
  }

  explicit operator bool() const noexcept { return bits_ != 0; }
  [[nodiscard]] bool is_cancellation() const noexcept { return (bits_ & kCancellation) != 0; }
  [[nodiscard]] bool is_error() const noexcept { return bits_ != 0 && !is_cancellation(); }
  [[nodiscard]] bool owns_exception() const noexcept { return bits_ > kCancellation; }

  /// A cancellation gives a `CancelledError`.
  [[nodiscard]] std::exception_ptr exception() const noexcept;

  /// Inline, because unwinding pays for each frame.
  [[gnu::always_inline]] void throw_if_any() const {
    if (bits_ != 0) [[unlikely]] {
      std::rethrow_exception(exception());
    }
  }

  /// To keep a failure in an atomic word.
  [[nodiscard]] std::uintptr_t leak() noexcept { return std::exchange(bits_, 0); }
  [[nodiscard]] static Failure adopt(std::uintptr_t bits) noexcept {
    Failure failure;
    failure.bits_ = bits;
    return failure;
  }

 private:
  static constexpr std::uintptr_t kCancellation = 1;

  static void retain(std::uintptr_t bits) noexcept;
  static void release(std::uintptr_t bits) noexcept;

  std::uintptr_t bits_ = 0;  // The bytes of an exception_ptr, and kCancellation.
};

}  // namespace weft::detail
