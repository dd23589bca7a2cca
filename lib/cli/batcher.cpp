#include "cli/batcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iterator>

namespace weft::cli {
namespace {

// execve(2): one argument, such as a shell's script, may fill 32 pages, and all arguments and
// variables with their pointers _SC_ARG_MAX.
std::size_t command_line_limit() {
  constexpr long kOneArgument = 32L * 4096;
  // For the shell's own arguments, and the variables that it adds.
  constexpr long kHeadroom = 8192;
  long left = sysconf(_SC_ARG_MAX);
  for (char** variable = environ; *variable != nullptr; ++variable) {
    left -= static_cast<long>(std::strlen(*variable) + 1 + sizeof(char*));
  }
  return static_cast<std::size_t>(std::max(1L, std::min(left, kOneArgument) - kHeadroom));
}

}  // namespace

Batcher::Batcher(Inputs& inputs, const CommandTemplate& command, BatchShape shape)
    : inputs_(inputs), command_(command), shape_(shape), byte_limit_(command_line_limit()) {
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
    if (count > 0 && bytes > byte_limit_) return count;
  }
  return *shape_.rows;
}

std::size_t Batcher::cost(const Row& values) const {
  const std::string script = command_.script({.cells = values});
  return script.size() + sizeof(char*) * static_cast<std::size_t>(std::ranges::count(script, ' '));
}

}  // namespace weft::cli
