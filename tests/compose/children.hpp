#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
#include <weft/promise.hpp>
#include <weft/propagate.hpp>
#include <weft/settle.hpp>
#include <weft/shield.hpp>
#include <weft/sleep.hpp>
#include <weft/uncancellable.hpp>

#include "support/executors.hpp"

/// Children for the tests of whatever starts tasks and waits for them.
namespace weft::test::children {

/// Far beyond what fits on a native stack, one call for each level.
inline constexpr int kDepth = 100'000;

class Signal {
 public:
  void set() const { promise_.set_result(); }
  [[nodiscard]] bool is_set() const { return promise_.get_future().done(); }
  [[nodiscard]] auto wait() const { return shield(promise_.get_future()); }

 private:
  Promise<> promise_;
};

inline Coro<int> forever() {
  co_await propagate(sleep(std::nullopt));
  co_return 0;
}

inline Coro<int> give(int value) { co_return value; }

inline Coro<int> fail_with(const char* text) {
  throw std::runtime_error(text);
  co_return 0;
}

inline Coro<int> once(const Signal& signal, Coro<int> then) {
  co_await propagate(signal.wait());
  co_return co_await propagate(std::move(then));
}

/// A child that waits to be cancelled, and then cleans up for as long as the test wants.
struct Lingerer {
  Coro<int> run(const char* error = nullptr) {
    started.set();
    const Outcome<int> outcome = co_await settle(forever());
    cleaning.set();
    static_cast<void>(co_await settle(uncancellable(may_end.wait())));
    for (int turn = 0; turn < 10; ++turn) static_cast<void>(co_await settle(yield_now()));
    cancels = current_task().cancelling();
    ended = true;
    if (error != nullptr) throw std::runtime_error(error);
    co_return co_await propagate(outcome);
  }

  explicit Lingerer(bool held = false) {
    if (!held) may_end.set();
  }

  Signal started;
  Signal cleaning;
  Signal may_end;
  int cancels = 0;
  std::atomic<bool> ended{false};
};

/// An exception's message, with groups as `[a,b]`.
inline std::string text_of(const std::exception_ptr& exception) {
  if (!exception) return "ok";
  try {
    std::rethrow_exception(exception);
  } catch (const ExceptionGroup& group) {
    std::string text;
    for (const auto& member : group.exceptions()) {
      text += (text.empty() ? "" : ",") + text_of(member);
    }
    return "[" + text + "]";
  } catch (const std::exception& error) {
    return error.what();
  } catch (const CancelledError&) {
    return "cancelled";
  }
}

template <class A>
Coro<std::string> ending_of(A awaitable) {
  const auto outcome = co_await settle(std::move(awaitable));
  co_return text_of(outcome.exception());
}

}  // namespace weft::test::children
