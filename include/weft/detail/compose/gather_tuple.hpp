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
class TupleFork {
 public:
  using Value = GatherTuple<kMode, Ts...>;

  [[gnu::always_inline]] explicit TupleFork(Gather<kMode, Coro<Ts>...>&& gather)
      : TupleFork(gather.arguments_, std::index_sequence_for<Ts...>()) {}

  bool start(Resumer next) noexcept { return fork_.start<sizeof...(Ts)>(next); }
  Failure take_failure() noexcept { return fork_.take_failure(); }
  Value take_value() {
    return std::apply([](auto&... slots) { return Value(item_from<kMode>(slots)...); }, slots_);
  }

 private:
  template <std::size_t... kIndex>
  [[gnu::always_inline]] TupleFork([[maybe_unused]] std::tuple<Coro<Ts>...>& coros, std::index_sequence<kIndex...>)
      : fork_(kMode, frames_.data(), sizeof...(Ts)) {
    if ((!std::get<kIndex>(coros) || ...)) refuse_empty_coro();
    ((frames_[kIndex] = &std::get<kIndex>(coros).release()), ...);
    ((frames_[kIndex]->slot = &std::get<kIndex>(slots_)), ...);
  }

  std::array<Frame*, sizeof...(Ts)> frames_;
  Fork fork_;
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
