#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <weft/batch/options.hpp>

#include "batch/clock.hpp"

namespace weft::batch {

/// Holds back starts for the machine's sake: the delay, the load, free memory, and a shortage of
/// processes.
class Throttle {
 public:
  explicit Throttle(const Options& options) : options_(options) {}

  [[nodiscard]] bool allows_start(std::size_t running) const;
  /// When the delay after the last start ends, if there is one.
  [[nodiscard]] std::optional<Clock::time_point> note_start();

  /// A process could not be made while `running` others ran. Returns false once that has gone on
  /// for so long, with nothing running, that waiting is no use.
  [[nodiscard]] bool note_shortage(std::size_t running);
  void note_progress() { starved_since_.reset(); }

  /// Called a few times a second, to try for one more job after a shortage.
  void relax();

  /// Called a few times a second, with whether a job is ready and none is running. Once in a run,
  /// when the load or the memory has kept it so for a while, this says why.
  [[nodiscard]] std::optional<std::string> explain_standstill(bool standing);

  /// So little memory is left that a job should make way: half of `Options::min_free_memory`.
  [[nodiscard]] bool memory_is_critical() const;

 private:
  static constexpr std::size_t kNoCeiling = std::numeric_limits<std::size_t>::max();

  [[nodiscard]] bool too_busy() const;
  [[nodiscard]] bool short_of_memory() const;

  const Options& options_;
  Clock::time_point not_before_;
  std::size_t ceiling_ = kNoCeiling;
  std::optional<Clock::time_point> starved_since_;
  Clock::time_point last_moving_ = Clock::now();
  bool explained_ = false;
};

}  // namespace weft::batch
