#include "batch/filter_watch.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <vector>

#include "batch/files.hpp"
#include "batch/process_family.hpp"

namespace weft::batch {
namespace {

// Less work than this, for this long, is idleness.
constexpr std::chrono::milliseconds kLeastWork{100};
constexpr std::chrono::seconds kLongestIdleness{10};

// Whether the script has an `&` of its own, outside quotes, where values may hold one.
bool starts_background_work(const std::string& script) {
  const std::string text =
      absl::StrReplaceAll(script, {{"&&", ""}, {">&", ""}, {"<&", ""}, {"|&", ""}, {"&>", ""}});
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\' && quote != '\'') {
      ++at;
    } else if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else if (letter == '&') {
      return true;
    }
  }
  return false;
}

bool spells_out_filter(const std::string& script) {
  return script.find(">(") != std::string::npos && !starts_background_work(script);
}

// POSIX has a shell without job control ignore both signals in what it starts with `&`, though bash
// restores them in that one's children. A daemon has a session of its own.
bool is_in_background(const ProcessStatus& process, const std::vector<ProcessStatus>& family) {
  constexpr std::uint64_t kKeyboard = 1U << (SIGINT - 1) | 1U << (SIGQUIT - 1);
  const ProcessStatus* at = &process;
  for (std::size_t steps = 0; at != nullptr && steps < family.size(); ++steps) {
    if ((at->ignored_signals & kKeyboard) == kKeyboard) return true;
    const auto parent = std::ranges::find(family, at->parent, &ProcessStatus::pid);
    at = parent != family.end() ? &*parent : nullptr;
  }
  return process.session != ::getsid(0);
}

std::string link_of(pid_t pid, int fd) { return absl::StrCat("/proc/", pid, "/fd/", fd); }

std::string file_of(pid_t pid, int fd) {
  std::error_code gone;
  return std::filesystem::read_symlink(link_of(pid, fd), gone);
}

bool holds_our_output(pid_t pid) {
  const auto is_ours = [](const std::string& file) {
    return file == file_of(::getpid(), 1) || file == file_of(::getpid(), 2);
  };
  return is_ours(file_of(pid, 1)) || is_ours(file_of(pid, 2));
}

// Whether `fd` is a pipe whose other end nothing holds.
bool is_abandoned_pipe(pid_t pid, int fd) {
  if (!file_of(pid, fd).starts_with("pipe:")) return false;
  const int mode = fd == 0 ? O_RDONLY : O_WRONLY;
  const Descriptor end(::open(link_of(pid, fd).c_str(), mode | O_NONBLOCK | O_CLOEXEC));
  pollfd hang_up{end.get(), 0, 0};
  return ::poll(&hang_up, 1, 0) > 0;
}

bool drains_a_pipe(const ProcessStatus& process, ino_t own_input) {
  if (process.starting) return true;  // It may not have been connected to its input yet.
  // A server that a program started on pipes of its own has lost its stderr's reader as well.
  return file_of(process.pid, 0) != absl::StrCat("pipe:[", own_input, "]") &&
         is_abandoned_pipe(process.pid, 0) && !is_abandoned_pipe(process.pid, 2);
}

}  // namespace

FilterWatch::FilterWatch(const Command& command, ino_t own_input)
    : spelled_out_(std::ranges::any_of(command.arguments, spells_out_filter)),
      own_input_(own_input) {}

bool FilterWatch::should_wait() {
  std::optional<Sighting> filter = find_filter();
  // During the scan, one filter may have ended and left the next with its input.
  if (!filter) filter = find_filter();
  if (!filter) return false;
  if (std::chrono::abs(filter->work - work_) >= kLeastWork) {
    work_ = filter->work;
    last_busy_ = Clock::now();
  }
  if (spelled_out_ || Clock::now() - last_busy_ < kLongestIdleness) return true;
  static_cast<void>(write_all(
      2, absl::StrCat("weft: warning: '", filter->name,
                      "' is left running, and what it prints from now on is discarded\n")));
  return false;
}

std::optional<FilterWatch::Sighting> FilterWatch::find_filter() const {
  const std::vector<ProcessStatus> family = family_of(::getpid());
  std::optional<Sighting> filter;
  std::uint64_t ticks = 0;
  for (const ProcessStatus& process : family) {
    if (is_in_background(process, family)) continue;
    ticks += process.ticks;
    if (!filter && !process.dead && (spelled_out_ || holds_our_output(process.pid)) &&
        drains_a_pipe(process, own_input_)) {
      filter = {.name = process.name};
    }
  }
  if (filter) filter->work = std::chrono::milliseconds(ticks * 1000) / ::sysconf(_SC_CLK_TCK);
  return filter;
}

}  // namespace weft::batch
