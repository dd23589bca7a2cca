#include "cli/block_reader.hpp"

#include <algorithm>
#include <utility>

#include "cli/limits.hpp"
#include "cli/refusal.hpp"

namespace weft::cli {

BlockReader::BlockReader(const std::string& path, std::string delimiter, BlockShape shape)
    : reader_(path, std::move(delimiter), kMostHeldBytes), shape_(shape) {}

std::optional<std::string> BlockReader::next(const std::stop_token& stop) {
  if (!header_) header_ = shape_.header ? next_record(stop).value_or("") : "";
  std::string block = *header_;
  std::size_t count = 0;
  while (shape_.records ? count < *shape_.records : block.size() - header_->size() < shape_.bytes) {
    if (!carried_) carried_ = next_record(stop);
    if (!carried_) break;
    const std::size_t size = block.size() - header_->size() + carried_->size();
    if (!shape_.records && count > 0 && size > shape_.bytes) break;
    check_size(size);
    block += *carried_;
    carried_.reset();
    ++count;
  }
  if (count == 0) return std::nullopt;
  return block;
}

std::optional<std::string_view> BlockReader::next_record(const std::stop_token& stop) {
  if (!shape_.csv) return reader_.next(stop);
  joined_.clear();
  std::ptrdiff_t quotes = 0;
  while (const std::optional<std::string_view> line = reader_.next(stop)) {
    joined_ += *line;
    check_size(joined_.size());
    quotes += std::ranges::count(*line, '"');
    if (quotes % 2 == 0) break;
  }
  if (joined_.empty()) return std::nullopt;
  return joined_;
}

void BlockReader::check_size(std::size_t bytes) const {
  if (bytes <= kMostHeldBytes) return;
  throw Refusal(reader_.name(), reader_.line(),
                "the block is over the limit of " + std::to_string(kMostHeldBytes / kMiB) + " MiB");
}

}  // namespace weft::cli
