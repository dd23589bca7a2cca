#pragma once

#include <array>
#include <optional>
#include <weft/batch/place.hpp>

#include "batch/staged_file.hpp"

namespace weft::batch {

/// Turns a success into a failure if one of the command's outputs does not exist.
void check_outputs(const Command& command, Ending& ending);

/// The files that one attempt's output goes to. Every failure throws Error.
class OutputFiles {
 public:
  OutputFiles(const Job& job, std::uint64_t sequence);

  /// Returns whether the bytes are for the console instead.
  [[nodiscard]] bool write(Channel channel, std::string_view bytes);

  /// The attempt has succeeded.
  void commit();

 private:
  const Job& job_;
  std::optional<StagedFile> staged_;
  std::array<Descriptor, 2> copies_;  // By channel.
};

}  // namespace weft::batch
