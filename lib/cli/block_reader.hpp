#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>

#include "cli/record_reader.hpp"

namespace weft::cli {

struct BlockShape {
  std::size_t bytes = 1;
  /// If set, blocks are counted in records and not in bytes.
  std::optional<std::size_t> records;
  /// Repeat the first record at the top of every block.
  bool header = false;
  /// A delimiter between double quotes does not end a record.
  bool csv = false;
};

/// Cuts a stream into blocks of whole records, for --pipe.
class BlockReader {
 public:
  BlockReader(const std::string& path, std::string delimiter, BlockShape shape);

  [[nodiscard]] std::optional<std::string> next(const std::stop_token& stop = {});

 private:
  [[nodiscard]] std::optional<std::string_view> next_record(const std::stop_token& stop);
  void check_size(std::size_t bytes) const;

  RecordReader reader_;
  BlockShape shape_;
  std::optional<std::string> header_;
  std::string joined_;
  /// The record that did not fit in the last block.
  std::optional<std::string_view> carried_;
};

}  // namespace weft::cli
