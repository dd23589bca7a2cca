#pragma once

#include <array>
#include <tuple>
#include <utility>
#include <weft/detail/compose/fork.hpp>
#include <weft/detail/compose/gather_item.hpp>
#include <weft/detail/compose/gather_start.hpp>

namespace weft::detail {

template <GatherMode kMode, class... As>
class Gather;

template <GatherMode kMode, class... Ts>
class TupleFork : public Fork<TupleFork<kMode, Ts...>, kMode> {
 public:
  using Value = GatherTuple<kMode, Ts...>;

  [[gnu::always_inline]] explicit TupleFork(Gather<kMode, Coro<Ts>...>&& gather) {
    take(gather.arguments_, kIndices);
  }
  [[gnu::always_inline, gnu::flatten]] ~TupleFork() = default;

  [[gnu::always_inline]] Value take_value() {
    return std::apply([](auto&... slots) { return Value(item_from<kMode>(slots)...); }, slots_);
  }

  static constexpr bool kIsPair = sizeof...(Ts) == 2;
  static constexpr std::uint32_t size() noexcept { return sizeof...(Ts); }
  [[nodiscard]] Frame* const* frames() const noexcept { return frames_.data(); }
  [[nodiscard]] Slot<>& slot_of(Frame* const* child) noexcept {
    return slot(static_cast<std::uint32_t>(child - frames()), kIndices);
  }

 private:
  static constexpr std::index_sequence_for<Ts...> kIndices{};

  template <std::size_t... kIndex>
  [[gnu::always_inline]] void take([[maybe_unused]] std::tuple<Coro<Ts>...>& coros,
                                   std::index_sequence<kIndex...>) {
    if ((!std::get<kIndex>(coros) || ...)) refuse_empty_coro();
    [[maybe_unused]] const std::array<Frame*, size()> taken{&std::get<kIndex>(coros).release()...};
    ((frames_[kIndex] = taken[kIndex]), ...);
    ((taken[kIndex]->slot = &std::get<kIndex>(slots_)), ...);
  }

  template <std::size_t... kIndex>
  [[gnu::always_inline]] Slot<>& slot(std::uint32_t index,
                                      std::index_sequence<kIndex...>) noexcept {
    return *std::array<Slot<>*, size()>{&std::get<kIndex>(slots_)...}[index];
  }

  std::array<Frame*, sizeof...(Ts)> frames_;
  std::tuple<Slot<Ts>...> slots_;
};

template <GatherMode kMode, class... Ts>
class TupleGatherState final : public WithSlot<GatherTuple<kMode, Ts...>, GatherState> {
 public:
  TupleGatherState() noexcept : TupleGatherState::WithSlot(kMode, 0) {}

 private:
  void collect(const GatherState::Child* child) override {
    [[maybe_unused]] const auto next = [&child]() -> FutureState& {
      return *std::exchange(child, child->sibling)->future;
    };
    // Braces evaluate from left to right.
    this->result_.emplace(GatherTuple<kMode, Ts...>{item_from<kMode, Ts>(next())...});
  }
};

/// A gather of a fixed list of owned awaitables, not yet started.
template <GatherMode kMode, class... As>
class [[nodiscard("a gather does nothing until it is awaited or given to ensure_future")]] Gather {
 public:
  using Operation = std::conditional_t<kForks<kMode, As...>, TupleFork<kMode, ValueOf<As>...>,
                                       FutureOperation<GatherTuple<kMode, ValueOf<As>...>>>;

  explicit Gather(As&&... arguments) noexcept : arguments_(std::move(arguments)...) {}
  Gather(Gather&&) noexcept = default;
  Gather& operator=(Gather&&) noexcept = default;
  // Inline even while unwinding, so that a temporary of this type lives in registers.
  [[gnu::always_inline, gnu::flatten]] ~Gather() = default;

  [[nodiscard]] Ref<FutureState> into_state() && {
    return start_gather<TupleGatherState<kMode, ValueOf<As>...>>([this](auto visit) {
      std::apply([&](As&... arguments) { (visit(arguments), ...); }, arguments_);
    });
  }

 private:
  friend Operation;

  std::tuple<As...> arguments_;
};

}  // namespace weft::detail
