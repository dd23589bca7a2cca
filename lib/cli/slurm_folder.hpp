#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/settings.hpp"

namespace weft::cli {

/// All that passes between the command that submits a batch and the coordinators that run it, one
/// after another. It lies in the working directory, which the nodes share.
class SlurmFolder {
 public:
  // From the submitting command.
  static constexpr const char* kScript = "script";
  static constexpr const char* kArguments = "arguments";
  static constexpr const char* kCancelled = "cancelled";
  // From coordinators.
  static constexpr const char* kOut = "stdout";
  static constexpr const char* kErr = "stderr";
  static constexpr const char* kJournal = "journal";  ///< For a batch that has none of its own.
  static constexpr const char* kBegan = "began";      ///< When the first job started.
  static constexpr const char* kProgress = "progress";
  static constexpr const char* kSuccessor = "successor";  ///< The latest Slurm job.
  static constexpr const char* kStatus = "status";        ///< The exit status, written last.

  /// Makes a new one.
  SlurmFolder();
  explicit SlurmFolder(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const;

  /// The file appears whole or not at all.
  void write(std::string_view name, std::string_view bytes) const;
  [[nodiscard]] std::optional<std::string> read(std::string_view name) const;
  void remove() const;

  /// The name for a copy of the source with this index.
  [[nodiscard]] static std::string input_name(std::size_t index);
  /// `settings`, with the copies in place of the sources that have one.
  [[nodiscard]] Settings with_copied_inputs(Settings settings) const;

 private:
  std::string path_;
};

}  // namespace weft::cli
