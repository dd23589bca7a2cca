#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <stop_token>

#include "cli/command_template.hpp"
#include "cli/inputs.hpp"

namespace weft::cli {

/// For the shell's own arguments, and the variables that it adds.
inline constexpr std::size_t kCommandLineHeadroom = 8192;
/// execve(2): one argument, such as a shell's script, may fill 32 pages.
inline constexpr std::size_t kLongestCommandLine = (std::size_t{32} * 4096) - kCommandLineHeadroom;

struct BatchShape {
  /// At most this many rows go to one job. Without it, as many as fit on a command line.
  std::optional<std::size_t> rows = 1;
  /// Without `rows`: the last command line is shared among this many jobs.
  std::size_t slots = 1;
  /// The longest command line, with the pointers to its words.
  std::size_t bytes = kLongestCommandLine;
};

/// The most for `BatchShape::bytes` that this process's environment and limits leave.
[[nodiscard]] std::size_t room_for_command_line();

/// Gives each job the values of one or more rows (-n, -N, -X and -m).
class Batcher {
 public:
  Batcher(Inputs& inputs, const CommandTemplate& command, BatchShape shape);

  [[nodiscard]] std::optional<Row> next(const std::stop_token& stop = {});

 private:
  /// Reads until `rows_` is a full batch, and returns how many of them that is.
  [[nodiscard]] std::size_t fill(const std::stop_token& stop);
  [[nodiscard]] std::size_t cost(const Row& values) const;

  Inputs& inputs_;
  const CommandTemplate& command_;
  BatchShape shape_;
  /// The part of a command line that does not grow with its values.
  std::size_t fixed_cost_ = 0;
  std::deque<Row> rows_;
  /// Set once the input has ended: the rows for each remaining job.
  std::optional<std::size_t> share_;
};

}  // namespace weft::cli
