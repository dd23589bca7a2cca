#pragma once

#include <list>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <weft/detail/io/offload.hpp>

namespace weft::detail {

class BlockingThreads;

template <class F>
concept Stoppable = std::is_invocable_v<F&, std::stop_token>;

/// The way of `to_thread`.
class ThreadCall : public Offload {
 public:
  /// Whether the function takes a stop token.
  using Setting = bool;

  template <class F>
  decltype(auto) invoke(F& function) {
    if constexpr (Stoppable<F>) {
      return function(stop_.get_token());
    } else {
      return function();
    }
  }

 protected:
  explicit ThreadCall(bool stoppable)
      : stop_(stoppable ? std::stop_source() : std::stop_source(std::nostopstate)) {}
  ~ThreadCall() = default;

 private:
  friend BlockingThreads;

  /// Throws: std::system_error if a thread is needed and cannot be had.
  void hand_over() final;
  bool interrupt(const Failure& reason) noexcept final;

  std::stop_source stop_;
  std::optional<std::list<ThreadCall*>::iterator> place_;  // In the queue, under its lock.
};

}  // namespace weft::detail
