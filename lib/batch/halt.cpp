#include "batch/halt.hpp"

#include <algorithm>
#include <cmath>

namespace weft::batch {

std::optional<int> HaltRule::count(const Ending& ending, std::optional<std::uint64_t> total) {
  if (!ending.ok()) ++failed_;
  const bool counts =
      halt_.on == Halt::On::kDone || ending.ok() == (halt_.on == Halt::On::kSuccess);
  if (halt_.when == Halt::When::kNever || !counts) return std::nullopt;
  ++counted_;

  const bool by_share = halt_.percent > 0;
  if (by_share && !total) return std::nullopt;
  const auto jobs = static_cast<double>(total.value_or(0));
  const double limit = by_share ? jobs * halt_.percent / 100 : static_cast<double>(halt_.count);
  if (static_cast<double>(counted_) < limit) return std::nullopt;

  if (halt_.on == Halt::On::kSuccess) return 0;
  if (limit == 1) return ending.timed_out ? 255 : ending.exit_status();
  if (by_share) return static_cast<int>(std::ceil(static_cast<double>(failed_) * 100 / jobs));
  return static_cast<int>(std::min<std::uint64_t>(failed_, 101));
}

}  // namespace weft::batch
