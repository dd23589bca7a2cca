#include "batch/process_family.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <dirent.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "batch/files.hpp"

namespace weft::batch {
namespace {

constexpr std::uint64_t kForkedOnly = 0x40;  // PF_FORKNOEXEC

// The fields are numbered as in proc(5).
std::optional<ProcessStatus> read_process(pid_t pid) {
  const std::string line = read_start("/proc/" + std::to_string(pid) + "/stat");
  const std::size_t name_start = line.find('(') + 1;
  const std::size_t name_end = line.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  const std::vector<absl::string_view> fields = absl::StrSplit(&line[name_end + 2], ' ');
  const auto field = [&](std::size_t number) {
    std::uint64_t value = 0;
    return number - 3 < fields.size() && absl::SimpleAtoi(fields[number - 3], &value) ? value : 0;
  };
  return ProcessStatus{.pid = pid,
                       .parent = static_cast<pid_t>(field(4)),
                       .group = static_cast<pid_t>(field(5)),
                       .session = static_cast<pid_t>(field(6)),
                       .name = line.substr(name_start, name_end - name_start),
                       // A process whose first thread has exited also shows as a zombie.
                       .dead = fields[0] == "Z" && field(20) <= 1,
                       .starting = (fields[0] == "R" || fields[0] == "D") &&
                                   (field(9) & kForkedOnly) != 0 && field(14) + field(15) <= 1,
                       .ticks = field(14) + field(15) + field(16) + field(17),
                       .birth = field(22),
                       .ignored_signals = field(33),
                       .argument_bytes = field(49) - field(48)};
}

std::vector<ProcessStatus> all_processes() {
  std::vector<ProcessStatus> processes;
  const std::unique_ptr<DIR, int (*)(DIR*)> proc(::opendir("/proc"), ::closedir);
  if (!proc) return processes;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): this stream is not shared.
  while (const dirent* entry = ::readdir(proc.get())) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(entry->d_name, &pid)) continue;
    if (const auto process = read_process(pid)) processes.push_back(*process);
  }
  return processes;
}

// The number may have passed to a stranger since the scan. A pidfd pins one process, and the time
// of its birth then shows whether it is the one that was seen.
bool signal_same_process(const ProcessStatus& seen, int signal) {
  const Descriptor handle(static_cast<int>(::syscall(SYS_pidfd_open, seen.pid, 0)));
  const std::optional<ProcessStatus> now = read_process(seen.pid);
  if (!handle || !now || now->birth != seen.birth) return false;
  const auto send = [&](int number) {
    return ::syscall(SYS_pidfd_send_signal, handle.get(), number, nullptr, 0) == 0;
  };
  if (!send(signal)) return false;
  if (signal == SIGTERM) send(SIGCONT);  // A stopped process would not act on it.
  return true;
}

}  // namespace

std::vector<ProcessStatus> family_of(pid_t root) {
  std::vector<ProcessStatus> others = all_processes();
  std::erase_if(others, [&](const ProcessStatus& process) { return process.pid == root; });
  const auto strangers = std::partition(others.begin(), others.end(), [&](const auto& process) {
    return process.parent == root || process.session == root;
  });
  std::vector<ProcessStatus> family(others.begin(), strangers);
  others.erase(others.begin(), strangers);

  const auto by_parent = [](const auto& left, const auto& right) {
    return left.parent < right.parent;
  };
  std::sort(others.begin(), others.end(), by_parent);
  for (std::size_t i = 0; i < family.size(); ++i) {
    const ProcessStatus elder = family[i];
    ProcessStatus key{};
    key.parent = elder.pid;
    const auto [first, last] = std::equal_range(others.begin(), others.end(), key, by_parent);
    // The scan is not one moment: an older "child" belongs to an earlier holder of the number.
    std::copy_if(first, last, std::back_inserter(family),
                 [&](const ProcessStatus& child) { return child.birth >= elder.birth; });
  }
  return family;
}

std::size_t signal_family(pid_t root, int signal, pid_t spared) {
  std::size_t reached = 0;
  for (const ProcessStatus& process : family_of(root)) {
    if (process.dead || (spared != 0 && process.group == spared)) continue;
    if (signal_same_process(process, signal)) ++reached;
  }
  return reached;
}

void kill_children() {
  const std::string list = read_start("/proc/thread-self/children");
  // A space ends each number, so one without it was cut short.
  const absl::string_view whole(list.data(), list.rfind(' ') + 1);
  for (const absl::string_view number : absl::StrSplit(whole, ' ')) {
    pid_t child = 0;
    if (absl::SimpleAtoi(number, &child)) ::kill(child, SIGKILL);
  }
}

pid_t parent_of(pid_t pid) {
  const std::optional<ProcessStatus> process = read_process(pid);
  return process ? process->parent : 0;
}

void retitle_process(std::string_view title) {
  ::prctl(PR_SET_NAME, std::string(title).c_str());
  const std::optional<ProcessStatus> self = read_process(::getpid());
  const std::string arguments = read_start("/proc/self/cmdline");
  // The kernel shows the memory in which it passed the arguments, where argv[0] normally starts.
  if (!self || self->argument_bytes == 0 || arguments.empty() ||
      !arguments.starts_with(std::string(program_invocation_name) + '\0')) {
    return;
  }
  std::fill_n(program_invocation_name, self->argument_bytes, '\0');
  title.copy(program_invocation_name, self->argument_bytes - 1);
}

}  // namespace weft::batch
