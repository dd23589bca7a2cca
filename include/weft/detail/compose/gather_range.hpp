#pragma once

#include <type_traits>
#include <utility>
#include <vector>
#include <weft/detail/compose/coro_block.hpp>
#include <weft/detail/compose/fork.hpp>
#include <weft/detail/compose/gather_item.hpp>
#include <weft/detail/compose/gather_start.hpp>
#include <weft/detail/compose/own_all.hpp>

namespace weft::detail {

template <GatherMode kMode, class Arguments>
class RangeGather;

template <GatherMode kMode, class T>
class RangeFork : public Fork<RangeFork<kMode, T>, kMode> {
 public:
  using Value = GatherVector<kMode, T>;

  explicit RangeFork(RangeGather<kMode, CoroBlock<T>>&& gather) noexcept
      : children_(std::move(gather.arguments_)), frames_(children_.release_frames()) {}

  [[gnu::noinline]] bool start(Resumer next) noexcept { return RangeFork::Fork::start(next); }

  static constexpr bool kIsPair = false;
  [[nodiscard]] std::uint32_t size() const noexcept { return children_.size(); }
  [[nodiscard]] Frame* const* frames() const noexcept { return frames_; }
  static Slot<>& slot_of(Frame* const* child) noexcept { return *(*child)->slot; }

  Value take_value() {
    if constexpr (!std::is_void_v<Value>) {
      Slot<T>* slot = children_.slots();
      if constexpr (std::is_trivial_v<typename Value::value_type>) {
        Value items(children_.size());
        for (auto&& item : items) item = item_from<kMode>(*slot++);
        return items;
      } else {
        Value items;
        items.reserve(children_.size());
        while (items.size() < children_.size()) items.push_back(item_from<kMode>(*slot++));
        return items;
      }
    }
  }

 private:
  CoroBlock<T> children_;
  Frame* const* frames_;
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

  [[nodiscard]] Ref<FutureState> into_state() && {
    return start_gather<RangeGatherState<kMode, T>>([this](auto visit) {
      for (Argument& argument : arguments_) visit(argument);
    });
  }

 private:
  friend Operation;

  Arguments arguments_;
};

/// `own_all`, in the form that a Fork needs if the elements are coroutines.
template <class R>
[[nodiscard]] auto own_children(R&& range) {
  using Item = OwnedElement<R>;
  if constexpr (!kIsCoro<Item>) {
    return own_all(std::forward<R>(range));
  } else if constexpr (!std::ranges::sized_range<R>) {
    return own_children(own_all(std::forward<R>(range)));
  } else {
    CoroBlock<ValueOf<Item>> block(static_cast<std::size_t>(std::ranges::size(range)));
    block.fill(range, [](auto& element) { return own_element<ElementOf<R>>(element); });
    return block;
  }
}

}  // namespace weft::detail
