#pragma once

#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>
#include <weft/detail/compose/fork.hpp>
#include <weft/detail/compose/gather_item.hpp>
#include <weft/detail/compose/gather_start.hpp>

namespace weft::detail {

template <GatherMode kMode, class Arguments>
class RangeGather;

/// Throws: std::length_error past what a Fork can count.
[[nodiscard]] std::uint32_t checked_width(std::size_t count);

template <GatherMode kMode, class T>
class RangeFork : public Pinned {
 public:
  using Value = GatherVector<kMode, T>;

  template <class Arguments>
  explicit RangeFork(RangeGather<kMode, Arguments>&& gather)
      : count_(width_of(gather.arguments_)),
        slots_(static_cast<Slot<T>*>(allocate(bytes()))),
        fork_(kMode, frames(), count_) {
    for (std::uint32_t i = 0; i < count_; ++i) {
      frames()[i] = &gather.arguments_[i].release();
      frames()[i]->bind(nullptr, *::new (slots_ + i) Slot<T>);
    }
  }
  ~RangeFork() {
    std::destroy_n(slots_, count_);
    deallocate(slots_, bytes());
  }

  bool start(Resumer next) noexcept { return fork_.start(next, frames(), count_); }
  Failure take_failure() noexcept { return fork_.take_failure(); }

  Value take_value() {
    if constexpr (!std::is_void_v<Value>) {
      Value items;
      items.reserve(count_);
      for (std::uint32_t i = 0; i < count_; ++i) items.push_back(item_from<kMode>(slots_[i]));
      return items;
    }
  }

 private:
  template <class Arguments>
  static std::uint32_t width_of(const Arguments& coros) {
    for (const Coro<T>& coro : coros) {
      if (!coro) refuse_empty_coro();
    }
    return checked_width(coros.size());
  }

  // One block holds the slots and, after them, the frames' addresses.
  [[nodiscard]] std::size_t bytes() const noexcept {
    return (count_ * (sizeof(Slot<T>) + sizeof(Frame*)) | (kCacheLine - 1)) + 1;
  }
  [[nodiscard]] Frame** frames() const noexcept {
    return reinterpret_cast<Frame**>(slots_ + count_);
  }

  std::uint32_t count_;
  Slot<T>* slots_;
  Fork fork_;
};

template <GatherMode kMode, class T>
class RangeGatherState final : public WithSlot<GatherVector<kMode, T>, GatherState> {
 public:
  RangeGatherState() noexcept : RangeGatherState::WithSlot(kMode, 0) {}

 private:
  void collect([[maybe_unused]] const GatherState::Child* child) override {
    if constexpr (!std::is_void_v<GatherVector<kMode, T>>) {
      GatherVector<kMode, T> items;
      for (; child != nullptr; child = child->sibling) {
        items.push_back(item_from<kMode, T>(*child->future));
      }
      this->result_.emplace(std::move(items));
    }
  }
};

/// A gather of a vector of owned awaitables, not yet started.
template <GatherMode kMode, class Arguments>
class [[nodiscard(
    "a gather does nothing until it is awaited or given to ensure_future")]] RangeGather {
  using Argument = typename Arguments::value_type;
  using T = ValueOf<Argument>;

 public:
  using Operation = std::conditional_t<kForks<kMode, Argument>, RangeFork<kMode, T>,
                                       FutureOperation<GatherVector<kMode, T>>>;

  explicit RangeGather(Arguments&& arguments) noexcept : arguments_(std::move(arguments)) {}
  RangeGather(RangeGather&&) noexcept = default;
  RangeGather& operator=(RangeGather&&) noexcept = default;

  [[nodiscard]] Ref<FutureState> into_state() && {
    return start_gather<RangeGatherState<kMode, T>>([this](auto visit) {
      for (Argument& argument : arguments_) visit(argument);
    });
  }

 private:
  friend Operation;

  Arguments arguments_;
};

}  // namespace weft::detail
