#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <random>
#include <source_location>
#include <span>
#include <weft/weft.hpp>

namespace weft::stress {

/// Ends the program, naming the caller's line, unless the rule holds.
void require(bool holds, const char* rule, std::source_location = std::source_location::current());

/// The failure that operations cause on purpose.
struct Planned {};

/// A value whose live copies are counted, so that a leak or a second destruction shows.
class Token {
 public:
  Token(int value = 0) noexcept : value_(value) { alive.fetch_add(1, std::memory_order_relaxed); }
  Token(const Token& other) noexcept : Token(other.value_) {}
  Token& operator=(const Token&) = default;
  ~Token() { alive.fetch_sub(1, std::memory_order_relaxed); }

  [[nodiscard]] int value() const noexcept { return value_; }
  friend bool operator<(const Token& a, const Token& b) noexcept { return a.value_ < b.value_; }

  static inline std::atomic<std::int64_t> alive{0};

 private:
  int value_;
};

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed % std::minstd_rand::modulus) {}

  int below(int limit) noexcept { return static_cast<int>(engine_() % limit); }
  bool one_in(int chances) noexcept { return below(chances) == 0; }
  Dice split() noexcept { return Dice(engine_() * std::uint64_t{0x9E3779B97F4A7C15} >> 32); }

 private:
  std::minstd_rand engine_;
};

/// A riding loop, with a plain counter that only its own callbacks and tasks touch.
struct Lane {
  explicit Lane(const Executor& pool) : loop(pool) {}

  std::int64_t visits = 0;
  std::atomic<std::int64_t> expected_visits{0};
  Loop loop;
};

/// What the operations of one round contend for. It outlives the round's executors.
struct Commons {
  static constexpr int kPermits = 3;

  /// For the end of a round: nothing is held, and nothing was lost or doubled.
  void audit();

  Lock lock;
  std::int64_t under_lock = 0;
  std::atomic<std::int64_t> lock_entries{0};
  BoundedSemaphore permits{kPermits};
  std::atomic<int> permits_out{0};
  Queue<Token> oldest_first{4};
  LifoQueue<Token> newest_first{4};
  PriorityQueue<Token> smallest_first{4};
  std::atomic<std::int64_t> queued_sum{0};
  std::atomic<std::int64_t> callbacks_owed{0};
  ContextVar<int> variable{-1};
};

/// One operation's view of the round. It lasts until the operation has ended.
struct Turn {
  /// The pool, or one of its loops.
  [[nodiscard]] Executor any_executor();
  [[nodiscard]] Lane& any_lane() { return lanes[dice.below(static_cast<int>(lanes.size()))]; }

  Commons& commons;
  const Pool& pool;
  std::deque<Lane>& lanes;
  Dice dice;
  bool disturbed = false;  // A cancel or a shortage may end any step of it.
};

/// A short program that checks its own results, and that may be cancelled at any point.
struct Operation {
  Coro<> (*run)(Turn&);
  int weight;
};

// Weights, by what an operation costs: no more than a few tasks; many, or a throw; system calls.
inline constexpr int kCheap = 2000;
inline constexpr int kDear = 60;
inline constexpr int kRare = 1;

std::span<const Operation> task_operations();
std::span<const Operation> compose_operations();
std::span<const Operation> sync_operations();
std::span<const Operation> system_operations();

/// Gives `value` after yielding `yields` times.
Coro<int> echo(int value, int yields);

/// Fails with `Planned` after yielding `yields` times.
Coro<int> fail_after(int yields);

/// Waits until it is cancelled. `running` counts it meanwhile.
Coro<int> linger(std::atomic<int>& running);

template <class Error, class T>
[[nodiscard]] bool failed_with(const Outcome<T>& outcome) {
  if (outcome.ok()) return false;
  try {
    std::rethrow_exception(outcome.exception());
  } catch (const Error&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace weft::stress
