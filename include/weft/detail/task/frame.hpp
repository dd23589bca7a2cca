#pragma once

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <source_location>
#include <weft/detail/sched/memory.hpp>
#include <weft/detail/task/slot.hpp>

namespace weft::detail {

class Frame;
struct Detour;

/// Where a task goes on after a wait: at a coroutine, or at a detour in front of one.
class Resumer {
 public:
  Resumer() = default;
  Resumer(std::nullptr_t) noexcept : bits_(0) {}
  Resumer(Frame& frame) noexcept : bits_(reinterpret_cast<std::uintptr_t>(&frame)) {}
  Resumer(Detour& detour, bool last_act = false) noexcept
      : bits_(reinterpret_cast<std::uintptr_t>(&detour) | kDetour | (last_act ? kLastAct : 0)) {}

  explicit operator bool() const noexcept { return bits_ != 0; }
  [[nodiscard]] bool is_detour() const noexcept { return (bits_ & kDetour) != 0; }
  [[nodiscard]] Detour& detour() const noexcept {
    return *reinterpret_cast<Detour*>(bits_ & ~(kDetour | kLastAct));
  }

  /// Whether the coroutine will only return what it awaits here.
  [[nodiscard]] bool is_last_act() const noexcept { return (bits_ & kLastAct) != 0; }

  /// The coroutine, behind the detour if there is one.
  [[nodiscard]] Frame& frame() const noexcept;

 private:
  static constexpr std::uintptr_t kDetour = 1;
  static constexpr std::uintptr_t kLastAct = 2;

  std::uintptr_t bits_;
};

/// Runs before `frame` would resume, and says where to go on instead. It lets `propagate` end a
/// coroutine without entering it.
struct Detour {
  Resumer (*take)(Detour&) noexcept;
  Frame* frame;
};

inline Frame& Resumer::frame() const noexcept {
  return is_detour() ? *detour().frame : *reinterpret_cast<Frame*>(bits_);
}

/// What every weft coroutine's promise holds. Promise types add no data to it.
///
/// A coroutine writes its result to `slot`, frees itself and returns to whoever resumed it: its
/// caller, nested on the native stack, or its task, which then goes on at `caller`.
class Frame {
 public:
  Frame() noexcept {}  // NOLINT(modernize-use-equals-default): bind() fills it in.

  static void* operator new(std::size_t size) { return allocate(size); }
  static void operator delete(void* frame, std::size_t size) noexcept { deallocate(frame, size); }

  /// Must precede the first `resume`.
  void bind(Resumer awaiting, Slot<>& result) noexcept {
    caller = awaiting;
    slot = &result;
  }

  void resume() noexcept { handle().resume(); }

  /// Ends a suspended coroutine as if it had thrown `failure` there and not caught it.
  void abandon(Failure failure) noexcept {
    slot->failure = std::move(failure);
    handle().destroy();
  }

  /// Destroys a coroutine that has not started.
  void drop() noexcept;

  Resumer caller;
  Slot<>* slot;
  union {
    /// The `co_await` at which the coroutine is suspended. Unset until the first one.
    std::source_location where;
  };

 protected:
  [[nodiscard]] std::coroutine_handle<> handle() noexcept {
    return std::coroutine_handle<Frame>::from_promise(*this);
  }

  /// Aborts if g++ 12 has laid the frame out wrongly.
  void check_layout() noexcept {
#if !defined(__clang__) && __GNUC__ < 13
    if (reinterpret_cast<std::uintptr_t>(handle().address()) % BlockCache::kGrain != 0) {
      refuse_layout();
    }
#endif
  }

 private:
  [[noreturn]] static void refuse_layout() noexcept;
};

}  // namespace weft::detail
