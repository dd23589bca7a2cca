#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <weft/descriptor.hpp>

namespace weft::cli {

/// Whether the path stands for a file that is already open, as `-` and the shell's `<(...)` do.
[[nodiscard]] bool names_descriptor(std::string_view path);

/// Thrown by a read that was told to stop while it waited for input.
struct ReadStopped : std::exception {};

/// Splits a file or a pipe into records, holding little more than one at a time.
class RecordReader {
 public:
  /// `path` may be "-", for standard input. With `repeatable`, a pipe is kept so that it can be
  /// read again.
  ///
  /// Throws: Refusal if the file cannot be opened.
  RecordReader(const std::string& path, std::string delimiter, std::size_t longest_record,
               bool repeatable = false);

  /// The next record with its delimiter, which the last may lack. Valid until the next call.
  ///
  /// Throws: Refusal for a record over the limit or a failed read; ReadStopped.
  [[nodiscard]] std::optional<std::string_view> next(const std::stop_token& stop = {});

  /// Starts again. Requires a regular file, or `repeatable`.
  void rewind();

  [[nodiscard]] bool is_regular_file() const { return regular_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The number of the record last returned, from 1.
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  void read_more(const std::stop_token& stop);

  std::string name_;
  std::string delimiter_;
  std::size_t longest_record_;
  Descriptor file_;
  bool regular_ = false;
  bool keeps_all_ = false;
  bool ended_ = false;
  /// Standard input may be a file that someone has already read from.
  off_t origin_ = 0;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t line_ = 0;
};

}  // namespace weft::cli
