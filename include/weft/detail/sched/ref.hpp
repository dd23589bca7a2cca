#pragma once

#include <cstdint>
#include <utility>
#include <weft/detail/sched/atomic.hpp>

namespace weft::detail {

class RefCount {
 public:
  explicit RefCount(std::uint32_t initial = 1) noexcept : count_(initial) {}

  void increment() noexcept { count_.fetch_add(1, kRelaxed); }

  /// True for the last owner, which then sees every earlier owner's writes.
  [[nodiscard]] bool decrement() noexcept { return unique() || count_.fetch_sub(1, kAcqRel) == 1; }

  [[nodiscard]] bool unique() const noexcept { return count_.load(kAcquire) == 1; }

 private:
  Atomic<std::uint32_t> count_;
};

/// An owning pointer to an object that counts its own references with `retain` and `release`.
template <class T>
class Ref {
 public:
  constexpr Ref() noexcept = default;
  Ref(const Ref& other) noexcept : Ref(share(other.object_)) {}
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <class Derived>
  Ref(Ref<Derived> other) noexcept : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  /// Takes over a reference that the caller already owns.
  [[nodiscard]] static Ref adopt(T* object) noexcept {
    Ref ref;
    ref.object_ = object;
    return ref;
  }

  [[nodiscard]] static Ref share(T* object) noexcept {
    if (object != nullptr) object->retain();
    return adopt(object);
  }

  [[nodiscard]] T* leak() noexcept { return std::exchange(object_, nullptr); }
  [[nodiscard]] T* get() const noexcept { return object_; }
  T* operator->() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  friend bool operator==(const Ref&, const Ref&) = default;

 private:
  T* object_ = nullptr;
};

/// A base for objects that others point into.
struct Pinned {
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
};

}  // namespace weft::detail
