#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <weft/batch/observer.hpp>

namespace weft::cli {

/// Such as "[#####     ]  50%  5/10 done, 2 running, 1 failed, 12s left", within `columns`.
[[nodiscard]] std::string describe_progress(const batch::Progress& progress, std::size_t columns,
                                            bool colour);

/// Shows progress on stderr. On a terminal that is one line, erased before any other output.
class ProgressLine final : public batch::Observer {
 public:
  /// Unless `requested`, it shows only on a terminal that it has to itself, once a run proves long.
  explicit ProgressLine(bool requested);

  void on_progress(const batch::Progress& progress) override;
  void before_output() override;

  /// Erases the line, and leaves the final counts if it was requested.
  void finish(const batch::Progress& progress);

 private:
  bool requested_;
  bool on_terminal_;
  bool colour_;
  /// When to show it next, if ever.
  std::optional<std::chrono::nanoseconds> due_;
  bool drawn_ = false;
};

}  // namespace weft::cli
