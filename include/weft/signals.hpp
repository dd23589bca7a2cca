#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <weft/coro.hpp>

namespace weft {
namespace detail {
class SignalInbox;
}

/// Catches signals for as long as it exists, whichever thread they reach, and keeps them for
/// `next`. Each set that has a signal receives it. When the last one goes, the earlier action is
/// restored.
class SignalSet {
 public:
  /// Throws: std::system_error for a signal that cannot be caught, or that reports a fault.
  explicit SignalSet(std::span<const int> signals);
  SignalSet(std::initializer_list<int> signals) : SignalSet(std::span(signals)) {}

  /// Removes and gives the oldest signal, waiting for one if there is none. The set must outlive
  /// the wait.
  ///
  /// Cancellation: the signal stays in the set.
  [[nodiscard]] Coro<int> next() const;

  SignalSet(SignalSet&& other) noexcept;
  SignalSet& operator=(SignalSet&& other) noexcept;
  ~SignalSet();

 private:
  std::unique_ptr<detail::SignalInbox> inbox_;
};

}  // namespace weft
