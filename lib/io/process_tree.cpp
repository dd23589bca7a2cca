#include "io/process_tree.hpp"

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <string>
#include <thread>
#include <vector>

namespace weft::detail {
namespace {

/// A thread that has been sent SIGSTOP may yet complete a fork. One that is stuck in the kernel, as
/// on a dead file server, is not waited for long.
void wait_for_standstill(const std::filesystem::path& thread) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  while (std::chrono::steady_clock::now() < limit) {
    std::string status;  // proc(5): PID (NAME) STATE ...
    std::getline(std::ifstream(thread / "stat"), status, '\0');
    const std::size_t state = status.rfind(") ");
    if (state == std::string::npos || status.find_first_of("TtZX", state) == state + 2) return;
    std::this_thread::yield();
  }
}

void stop_children(pid_t parent, std::vector<pid_t>& stopped) {
  for (const auto& thread :
       std::filesystem::directory_iterator("/proc/" + std::to_string(parent) + "/task")) {
    wait_for_standstill(thread.path());
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child;) kill(stopped.emplace_back(child), SIGSTOP);
  }
}

}  // namespace

// They die youngest first, while a stopped parent keeps their numbers from being used again.
void kill_descendants(pid_t stopped) noexcept {
  std::vector<pid_t> found;
  for (std::size_t listed = 0; listed <= found.size(); ++listed) {
    try {
      stop_children(listed == 0 ? stopped : found[listed - 1], found);
    } catch (const std::exception&) {
      continue;  // It has ended, or there is no memory to look any deeper.
    }
  }
  for (const pid_t process : std::views::reverse(found)) kill(process, SIGKILL);
}

}  // namespace weft::detail
