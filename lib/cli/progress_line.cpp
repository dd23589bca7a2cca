#include "cli/progress_line.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "batch/environment.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

constexpr std::chrono::seconds kLongRun(2);
constexpr std::chrono::seconds kLogInterval(10);
constexpr std::size_t kDefaultColumns = 80;
constexpr const char* kEraseLine = "\r\033[K";

std::size_t terminal_columns() {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : kDefaultColumns;
}

// The reader of a pipe may be writing to the same terminal, where nothing would erase for it.
bool stdout_is_pipe() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

void write_to_stderr(const std::string& text) {
  // Progress that cannot be shown is no reason to stop a batch.
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

std::string time_of(const batch::Progress& progress) {
  // Jobs that were reused or skipped took no time, so they say nothing of the rate.
  const auto ran = static_cast<double>(progress.succeeded + progress.failed);
  if (!progress.total || ran == 0 || *progress.total <= progress.done()) {
    return format_duration(progress.elapsed) + " elapsed";
  }
  const auto left = static_cast<double>(*progress.total - progress.done());
  return format_duration(progress.elapsed * (left / ran)) + " left";
}

}  // namespace

std::string describe_progress(const batch::Progress& progress, std::size_t columns, bool colour) {
  const std::string failed = absl::StrCat(progress.failed, " failed");
  std::string line = absl::StrCat(progress.done());
  if (progress.total) absl::StrAppend(&line, "/", *progress.total);
  absl::StrAppend(&line, " done, ", progress.running, " running, ", failed, ", ",
                  time_of(progress));

  // Writing to the last column would wrap, and then the line could not be erased.
  const std::size_t room = std::max<std::size_t>(columns, 1) - 1;
  constexpr std::size_t kBarCells = 20;
  if (const std::uint64_t total = progress.total.value_or(0); total > 0) {
    const std::uint64_t percent = std::min(progress.done(), total) * 100 / total;
    const std::string bar = absl::StrFormat("[%-*s] %3d%%  ", kBarCells,
                                            std::string(percent * kBarCells / 100, '#'), percent);
    if (bar.size() + line.size() <= room) line.insert(0, bar);
  }
  line.resize(std::min(line.size(), room));
  if (const auto at = line.find(failed); colour && progress.failed > 0 && at != std::string::npos) {
    line.replace(at, failed.size(), "\033[31m" + failed + "\033[0m");
  }
  return line;
}

ProgressLine::ProgressLine(bool requested)
    : requested_(requested),
      on_terminal_(isatty(STDERR_FILENO) == 1 && batch::environment_variable("TERM") != "dumb"),
      colour_(on_terminal_ && !batch::environment_variable("NO_COLOR")) {
  if (requested) {
    due_ = on_terminal_ ? std::chrono::nanoseconds{} : kLogInterval;
  } else if (on_terminal_ && !stdout_is_pipe()) {
    due_ = kLongRun;
  }
}

void ProgressLine::on_progress(const batch::Progress& progress) {
  if (!due_ || progress.elapsed < *due_) return;
  if (!on_terminal_) {
    write_to_stderr(describe_progress(progress, kDefaultColumns, false) + '\n');
    due_ = progress.elapsed + kLogInterval;
  } else if (requested_ || tcgetpgrp(STDERR_FILENO) == getpgrp()) {
    write_to_stderr(kEraseLine + describe_progress(progress, terminal_columns(), colour_));
    drawn_ = true;
  }
}

void ProgressLine::before_output() {
  if (drawn_) write_to_stderr(kEraseLine);
  drawn_ = false;
}

void ProgressLine::finish(const batch::Progress& progress) {
  before_output();
  if (requested_) write_to_stderr(describe_progress(progress, terminal_columns(), colour_) + '\n');
}

}  // namespace weft::cli
