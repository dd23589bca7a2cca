#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <weft/batch/job.hpp>

namespace weft::batch {

/// Independent jobs, made as they are needed. It is read on a thread of its own, a bounded
/// distance ahead of the jobs that run. Jobs are numbered from 1 in the order given.
class JobSource {
 public:
  virtual ~JobSource() = default;

  /// The next job, or nothing at the end. It may block, but must return soon after a stop is
  /// requested: see `wait_readable`. If it throws, the jobs that it gave before still run, and the
  /// message becomes `Summary::error`.
  virtual std::optional<Job> next(const std::stop_token& stop) = 0;

  /// How many jobs there are in all, if that is known by now. Asked after each `next`.
  [[nodiscard]] virtual std::optional<std::uint64_t> total() const { return std::nullopt; }
};

/// Blocks until reading `fd` would not. Returns false if a stop is requested first.
[[nodiscard]] bool wait_readable(int fd, const std::stop_token& stop);

}  // namespace weft::batch
