#include <cstring>
#include <memory>
#include <typeinfo>
#include <weft/detail/task/failure.hpp>
#include <weft/errors.hpp>

namespace weft::detail {
namespace {

/// An exception_ptr whose reference is managed by hand. In the Itanium ABI's libraries it is one
/// pointer to the exception object, which is aligned.
union RawException {
  explicit RawException(std::exception_ptr exception) noexcept : pointer(std::move(exception)) {}
  explicit RawException(std::uintptr_t tagged) noexcept : pointer() {
    const std::uintptr_t address = tagged & ~std::uintptr_t{1};
    std::memcpy(static_cast<void*>(&pointer), &address, sizeof address);
  }
  ~RawException() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  [[nodiscard]] std::uintptr_t address() const noexcept {
    std::uintptr_t address = 0;
    std::memcpy(&address, static_cast<const void*>(&pointer), sizeof address);
    return address;
  }

  std::exception_ptr pointer;
};

static_assert(sizeof(std::exception_ptr) == sizeof(std::uintptr_t));

}  // namespace

Failure::Failure(std::exception_ptr exception) noexcept {
  if (!exception) return;
  // Asking for the type spares a rethrow, which would double the cost of a thrown cancellation.
  const bool cancellation = *exception.__cxa_exception_type() == typeid(CancelledError);
  bits_ = RawException(std::move(exception)).address() | (cancellation ? kCancellation : 0);
}

Failure Failure::cancellation(std::string_view message) {
  return message.empty() ? cancellation() : of(CancelledError(std::string(message)));
}

Failure Failure::current() noexcept { return Failure(std::current_exception()); }

void Failure::become_current() noexcept { *this = current(); }

std::exception_ptr Failure::exception() const noexcept {
  if (bits_ == kCancellation) return std::make_exception_ptr(CancelledError());
  const RawException kept(bits_);
  return kept.pointer;
}

void Failure::retain(std::uintptr_t bits) noexcept {
  const RawException original(bits);
  const RawException copy(original.pointer);
}

void Failure::release(std::uintptr_t bits) noexcept {
  RawException last(bits);
  std::destroy_at(&last.pointer);
}

}  // namespace weft::detail
