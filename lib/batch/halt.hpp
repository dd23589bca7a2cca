#pragma once

#include <optional>
#include <weft/batch/observer.hpp>
#include <weft/batch/options.hpp>

namespace weft::batch {

/// Applies a Halt to the jobs of this run.
class HaltRule {
 public:
  explicit HaltRule(const Halt& halt) : halt_(halt) {}

  /// Counts a job that has ended. Gives GNU parallel's exit status if the run should now halt.
  [[nodiscard]] std::optional<int> count(const Ending& ending, std::optional<std::uint64_t> total);

 private:
  Halt halt_;
  std::uint64_t failed_ = 0;
  std::uint64_t counted_ = 0;
};

}  // namespace weft::batch
