#include "cli/batcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iterator>

namespace weft::cli {

// execve(2): all arguments and variables, with their pointers, may fill _SC_ARG_MAX.
std::size_t room_for_command_line() {
  long left = sysconf(_SC_ARG_MAX) - long{kCommandLineHeadroom};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    left -= static_cast<long>(std::strlen(*variable) + 1 + sizeof(char*));
  }
  return static_cast<std::size_t>(std::clamp(left, 1L, long{kLongestCommandLine}));
}

Batcher::Batcher(Inputs& inputs, const CommandTemplate& command, BatchShape shape)
    : inputs_(inputs), command_(command), shape_(shape) {
  const std::size_t one = cost({"x"});
  fixed_cost_ = one - std::min(one, cost({"x", "x"}) - one);
}

std::optional<Row> Batcher::next(const std::stop_token& stop) {
  if (shape_.rows == 1) return inputs_.next(stop);
  if (shape_.rows == 0) return inputs_.next(stop) ? std::optional(Row{}) : std::nullopt;

  const std::size_t count = share_ ? std::min(*share_, rows_.size()) : fill(stop);
  if (count == 0) return std::nullopt;
  Row values;
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::move(rows_.front(), std::back_inserter(values));
    rows_.pop_front();
  }
  return values;
}

std::size_t Batcher::fill(const std::stop_token& stop) {
  std::size_t bytes = fixed_cost_;
  for (std::size_t count = 0; count != shape_.rows; ++count) {
    if (count == rows_.size()) {
      std::optional<Row> row = inputs_.next(stop);
      if (!row) {
        const std::size_t jobs = shape_.rows ? 1 : shape_.slots;
        share_ = count / jobs + (count % jobs == 0 ? 0 : 1);
        return *share_;
      }
      rows_.push_back(std::move(*row));
    }
    // Numbered placeholders count on getting exactly the rows that were asked for.
    if (shape_.rows && command_.pattern().columns_needed() > 0) continue;
    bytes += std::max(cost(rows_[count]), fixed_cost_) - fixed_cost_;
    // A row too long for any command line fails alone.
    if (count > 0 && bytes > shape_.bytes) return count;
  }
  return *shape_.rows;
}

std::size_t Batcher::cost(const Row& values) const {
  const std::string script = command_.script({.cells = values});
  return script.size() + sizeof(char*) * static_cast<std::size_t>(std::ranges::count(script, ' '));
}

}  // namespace weft::cli
