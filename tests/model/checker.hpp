#pragma once

// Relacy, behind an interface: its headers redefine keywords, and are slow to compile.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <span>
#include <string_view>

namespace weft::model {

using Where = std::source_location;
using Order = std::memory_order;

/// A small concurrent program. It is made anew for each execution, and makes its choices with
/// `choose`. Its ordinary members are the check's own notes: the checker does not see them, and
/// switches threads only before an atomic operation.
class Model {
 public:
  static constexpr unsigned kThreads = 4;

  virtual ~Model() = default;
  virtual void run(unsigned thread) = 0;

  /// Called when all threads have ended.
  virtual void verify() {}
};

struct Check {
  template <class M, auto... kArguments>
  static Check of(const char* name, unsigned executions) {
    return {name, executions,
            []() -> std::unique_ptr<Model> { return std::make_unique<M>(kArguments...); }};
  }

  const char* name;
  unsigned executions;
  std::unique_ptr<Model> (*make)();
};

/// One ordering in the source, other than a relaxed one.
struct Site {
  enum class Use : std::uint8_t { kLoad, kStore, kUpdate, kFailedExchange, kFence, kHeavyFence };

  friend bool operator==(const Site&, const Site&) = default;

  unsigned line;
  Use use;
  Order order;
  std::string_view file;
};

/// Runs `site` with a weaker ordering. A relaxed fence is none.
struct Weakening {
  Site site;
  Order order;
};

/// False on a race, a deadlock, a livelock or a broken rule in any of the check's executions, which
/// are the same in each run. Unless there is a weakening, it prints the execution that failed.
[[nodiscard]] bool passes(const Check& check, const Weakening* weakening = nullptr);

/// The sites that the last call of `passes` reached.
[[nodiscard]] std::span<const Site> sites_reached();

// The rest is for a running model.

void require(bool holds, const char* rule, Where where = Where::current());
[[nodiscard]] unsigned choose(unsigned choices);

/// Lets other threads run, and keeps this one from reading the same stale value for ever.
void yield();

void fence(Order order, Where where);
void systemwide_fence(Where where);

/// An atomic word.
class Cell {
 public:
  enum class Change : std::uint8_t { kSet, kAdd, kAnd, kOr };

  explicit Cell(std::uint64_t value);
  Cell(const Cell&) = delete;
  ~Cell();

  std::uint64_t load(Order order, Where where) const;
  void store(std::uint64_t value, Order order, Where where);
  std::uint64_t update(Change change, std::uint64_t operand, Order order, Where where);

  /// `on_failure` is null if it follows from `order`.
  bool compare_exchange(std::uint64_t& expected, std::uint64_t desired, bool weak, Order order,
                        const Order* on_failure, Where where);

 private:
  alignas(8) mutable std::byte storage_[64];
};

/// A plain word: two accesses that are not ordered, one of them a write, fail the check.
class Plain {
 public:
  Plain();
  Plain(const Plain&) = delete;
  ~Plain();

  std::uint64_t read(Where where = Where::current()) const;
  void write(std::uint64_t value, Where where = Where::current());
  void increment(Where where = Where::current()) { write(read(where) + 1, where); }

 private:
  alignas(8) mutable std::byte storage_[32];
};

/// A flag to block on. It orders no memory, so it cannot hide a missing ordering.
class Signal {
 public:
  void raise();
  /// Whoever sets `or_else` must call `stir`.
  void wait(const bool& or_else = false);
  void stir();
  [[nodiscard]] bool take();

 private:
  bool raised_ = false;
  unsigned waiters_ = 0;  // A bit for each thread.
};

}  // namespace weft::model
