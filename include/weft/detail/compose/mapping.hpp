#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <utility>
#include <weft/detail/compose/arrival.hpp>
#include <weft/detail/compose/own_all.hpp>
#include <weft/generator.hpp>
#include <weft/propagate.hpp>

namespace weft::detail {

/// A map's input and function. Its tasks share it, since they may outlive a map that is dropped.
class MapFeed : public std::enable_shared_from_this<MapFeed>, public Pinned {
 public:
  virtual ~MapFeed() = default;

  /// Fetches the next item. Empty if the input never waits.
  virtual Coro<> read() { return {}; }

  /// Starts the call for the next item. Empty at the end of the input.
  [[nodiscard]] virtual AnyFuture start_call() = 0;

  /// Null unless the input is a generator.
  [[nodiscard]] virtual GeneratorFrame* generator() noexcept { return nullptr; }
};

template <class F, class Item>
using MapResult = ValueOf<std::invoke_result_t<F&, Item>>;

/// The item stays in this frame, so the function may take it by reference.
template <class F, class Item>
Coro<MapResult<F, Item>> call_with_item(std::shared_ptr<MapFeed> /*owner*/, F& function,
                                        Item item) {
  co_return co_await propagate(std::invoke(function, std::move(item)));
}

/// `R` is a reference for a range that is borrowed.
template <class R, class F>
class RangeFeed final : public MapFeed {
 public:
  using Item = std::ranges::range_value_t<R>;
  static_assert(std::is_constructible_v<Item, ElementOf<R>>,
                "weft: map gives each call its own item; pass this range with std::move");

  RangeFeed(R&& range, F function)
      : range_(std::forward<R>(range)), function_(std::move(function)) {}

  AnyFuture start_call() override {
    // Stepping only now keeps a single-pass input from being read ahead.
    if (at_) {
      ++*at_;
    } else {
      at_.emplace(std::ranges::begin(range_));
    }
    if (*at_ == std::ranges::end(range_)) return {};
    return create_task(
        call_with_item(shared_from_this(), function_, Item(static_cast<ElementOf<R>>(**at_))));
  }

 private:
  R range_;
  F function_;
  std::optional<std::ranges::iterator_t<R>> at_;
};

template <class T, class F>
class GeneratorFeed final : public MapFeed {
 public:
  using Item = T;

  GeneratorFeed(Generator<T> input, F function)
      : input_(std::move(input)), function_(std::move(function)) {}

  Coro<> read() override { return fetch(shared_from_this()); }

  AnyFuture start_call() override {
    if (!item_) return {};
    Coro<MapResult<F, T>> call = call_with_item(shared_from_this(), function_, std::move(*item_));
    item_.reset();
    return create_task(std::move(call));
  }

  GeneratorFrame* generator() noexcept override { return input_.aclose().generator; }

 private:
  Coro<> fetch(std::shared_ptr<MapFeed> /*owner*/) {
    std::optional<T> item = co_await propagate(input_.next());
    if (item) item_.emplace(std::move(*item));
  }

  Generator<T> input_;
  F function_;
  std::optional<T> item_;
};

/// All of a running map that does not depend on its types. Destroying it cancels what is in flight.
class Mapping : public Pinned {
 public:
  Mapping(std::shared_ptr<MapFeed> feed, std::size_t limit, bool ordered);
  ~Mapping();

  /// A call that has succeeded, or an empty future at the end.
  Coro<AnyFuture> next();

  /// Cancels and awaits what is in flight, closes the input, and ends with `cause`. It needs no
  /// memory.
  Coro<> finish(Failure cause) noexcept;

 private:
  void top_up();
  void start_call();
  Coro<> close(Coro<> wind_down);

  std::shared_ptr<MapFeed> feed_;
  std::shared_ptr<Arrivals> arrivals_;
  const std::size_t limit_;
  const bool ordered_;
  bool reading_ = false;
  bool exhausted_ = false;
  std::size_t started_ = 0;
  std::size_t given_ = 0;
  std::deque<AnyFuture> window_;  // If ordered: from `given_` on, and empty until they arrive.
  Failure cause_;
  Coro<> close_;
};

}  // namespace weft::detail
